superopt_add_library(SuperoptMath
  Accurate.cpp
  Approximations.cpp
  Expr.cpp
  Pieces.cpp)
