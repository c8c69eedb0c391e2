superopt_add_unittest(Target SOURCES TargetTest.cpp)
