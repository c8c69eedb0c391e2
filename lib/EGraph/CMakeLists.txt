superopt_add_library(SuperoptEGraph NO_MLIR
  EGraph.cpp
  Extraction.cpp
  JSONReader.cpp
  Pattern.cpp
  Runner.cpp
  Serialization.cpp)
