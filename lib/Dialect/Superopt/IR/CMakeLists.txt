superopt_add_library(SuperoptDialect
  Superopt.cpp)
