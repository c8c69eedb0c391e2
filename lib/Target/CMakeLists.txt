superopt_add_library(SuperoptTarget
  CostOverrides.cpp
  Costs.cpp
  Instructions.cpp
  Libdevice.cpp
  Limits.cpp
  Precision.cpp
  Target.cpp)
