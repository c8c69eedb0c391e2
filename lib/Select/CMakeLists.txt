superopt_add_library(SuperoptSelect
  Approximate.cpp
  Parts.cpp
  Pricing.cpp
  Report.cpp
  Select.cpp
  Substitution.cpp
  Validation.cpp)
