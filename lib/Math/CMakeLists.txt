superopt_add_library(SuperoptMath
  Accurate.cpp
  Expr.cpp
  Pieces.cpp)
