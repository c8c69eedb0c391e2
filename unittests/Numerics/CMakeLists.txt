superopt_add_unittest(Numerics SOURCES
  EvaluatorTest.cpp
  ReferenceTest.cpp
  SamplerTest.cpp)
