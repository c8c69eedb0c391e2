add_library(SuperoptSelect INTERFACE)
