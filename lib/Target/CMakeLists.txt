superopt_add_library(SuperoptTarget
  Costs.cpp
  Instructions.cpp
  Libdevice.cpp
  Target.cpp)
