# Rules apply in this order, so those that grow the graph fastest come last.
set(embedded "")
foreach(topic flags float ranges integer bits compare casts select division
              powers roots exponentials trigonometry separation quotients fma
              algebra alternatives)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/Builtin/${topic}.rules)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND embedded "{\"${topic}.rules\", R\"rules(${text})rules\"},\n")
endforeach()
file(CONFIGURE OUTPUT BuiltinRules.inc CONTENT "@embedded@" @ONLY)

superopt_add_library(SuperoptRules
  BuiltinRules.cpp
  Expr.cpp
  ExprParser.cpp
  Flags.cpp
  Fold.cpp
  FoldFloat.cpp
  FoldFunction.cpp
  FoldInteger.cpp
  IntegerFacts.cpp
  Lexer.cpp
  Rational.cpp
  Rule.cpp
  RuleParser.cpp
  RuleTypes.cpp
  ScalarOps.cpp)
set_source_files_properties(BuiltinRules.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
