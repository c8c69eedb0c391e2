superopt_add_library(SuperoptNumerics
  Policy.cpp)
