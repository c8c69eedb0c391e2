superopt_add_unittest(Numerics SOURCES
  EvaluatorTest.cpp
  FloatRangeTest.cpp
  ReferenceTest.cpp
  SamplerTest.cpp)
