add_library(SuperoptTarget INTERFACE)
