superopt_add_unittest(Approximation SOURCES
  FamiliesTest.cpp
  RemezTest.cpp)
