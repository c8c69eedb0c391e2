add_library(SuperoptMath INTERFACE)
