superopt_add_library(SuperoptEGraph NO_MLIR
  Extraction.cpp)
