superopt_add_library(SuperoptCAPI Superopt.cpp)
