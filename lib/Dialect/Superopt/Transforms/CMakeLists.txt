superopt_add_library(SuperoptTransforms
  Calls.cpp
  Expansions.cpp
  LowerMath.cpp
  NarrowFloats.cpp)
