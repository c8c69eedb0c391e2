superopt_add_library(SuperoptPipelines
  Backend.cpp
  BackendDialects.cpp
  Optimizer.cpp
  Registration.cpp)
