superopt_add_library(SuperoptTransforms
  Calls.cpp
  CheckLimits.cpp
  Expansions.cpp
  LowerMath.cpp
  NarrowFloats.cpp
  Rounding.cpp
  SkipCalls.cpp)
