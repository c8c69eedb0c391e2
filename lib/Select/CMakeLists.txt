superopt_add_library(SuperoptSelect
  Approximate.cpp
  Select.cpp)
