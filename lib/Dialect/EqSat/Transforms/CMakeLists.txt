superopt_add_library(SuperoptEqSatTransforms
  ConstantAnalysis.cpp
  RuleRewrite.cpp
  Saturate.cpp
  ValueGraph.cpp
  Views.cpp)
