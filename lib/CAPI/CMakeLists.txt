add_library(SuperoptCAPI INTERFACE)
