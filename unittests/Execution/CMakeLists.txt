superopt_add_unittest(Execution
  SOURCES ArrayTest.cpp NpyTest.cpp
  LINK SuperoptCheck SuperoptExecution)
