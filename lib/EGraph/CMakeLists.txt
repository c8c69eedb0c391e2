superopt_add_library(SuperoptEGraph NO_MLIR
  EGraph.cpp
  ExactExtraction.cpp
  Export.cpp
  Extraction.cpp
  JSONReader.cpp
  Landmarks.cpp
  Pattern.cpp
  Presolve.cpp
  Runner.cpp
  Serialization.cpp
  Solver.cpp)
