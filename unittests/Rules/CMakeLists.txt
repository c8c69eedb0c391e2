superopt_add_unittest(Rules
  SOURCES BuiltinRulesTest.cpp FoldTest.cpp RuleParserTest.cpp)
