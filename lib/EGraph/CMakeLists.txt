add_library(SuperoptEGraph INTERFACE)
