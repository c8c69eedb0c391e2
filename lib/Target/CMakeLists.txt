superopt_add_library(SuperoptTarget
  Costs.cpp
  Instructions.cpp
  Target.cpp)
