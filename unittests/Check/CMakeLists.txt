superopt_add_unittest(Check
  SOURCES EvaluationTest.cpp NumericsTest.cpp
  LINK SuperoptCheck)
