superopt_add_unittest(Rules
  SOURCES BuiltinRulesTest.cpp DialectHooksTest.cpp FoldTest.cpp RuleParserTest.cpp)
