if(NOT Z3_INCLUDE_DIR OR NOT Z3_LIBRARY)
  return()
endif()

superopt_add_library(SuperoptVerify
  Claim.cpp
  Describe.cpp
  EncodeExpr.cpp
  EncodeFloat.cpp
  EncodeReal.cpp
  Encoder.cpp
  Evaluator.cpp
  Fraction.cpp
  Functions.cpp
  Instances.cpp
  Solver.cpp
  Tester.cpp
  Verify.cpp)
target_include_directories(SuperoptVerify SYSTEM PRIVATE ${Z3_INCLUDE_DIR})
