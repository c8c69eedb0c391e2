superopt_add_unittest(EGraph NO_MLIR
  SOURCES EGraphTest.cpp ExtractionTest.cpp SaturationTest.cpp
  LINK SuperoptEGraph)
