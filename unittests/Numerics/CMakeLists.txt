superopt_add_unittest(Numerics SOURCES
  BoundTest.cpp
  EvaluatorTest.cpp
  FloatRangeTest.cpp
  ReferenceTest.cpp
  SamplerTest.cpp)
