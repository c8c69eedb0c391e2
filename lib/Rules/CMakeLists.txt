add_library(SuperoptRules INTERFACE)
