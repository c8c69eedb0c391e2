superopt_add_library(SuperoptRules
  Rational.cpp)
