superopt_add_library(SuperoptEqSatDialect
  EqSat.cpp)
