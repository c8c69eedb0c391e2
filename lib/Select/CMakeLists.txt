superopt_add_library(SuperoptSelect
  Approximate.cpp
  Pricing.cpp
  Report.cpp
  Select.cpp
  Substitution.cpp
  Validation.cpp)
