superopt_add_library(SuperoptDialect
  DeviceOps.cpp
  Superopt.cpp)
