add_library(SuperoptCheck INTERFACE)
