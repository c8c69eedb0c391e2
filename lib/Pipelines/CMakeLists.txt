superopt_add_library(SuperoptPipelines
  Optimizer.cpp
  Registration.cpp)
