# A program of its own, so that nothing else has to load Z3.
if(TARGET SuperoptVerify)
  add_executable(superopt-verify-rules superopt-verify-rules.cpp)
  target_link_libraries(superopt-verify-rules PRIVATE
    SuperoptRules SuperoptVerify ${Z3_LIBRARY} Superopt::Dependencies)
endif()
