option(SUPEROPT_BUILD_FUZZER "Build superopt-fuzzer, which needs libFuzzer" OFF)

superopt_add_library(SuperoptHarnesses
  DataHarnesses.cpp Harness.cpp RuleHarnesses.cpp ScheduleHarness.cpp)
target_compile_definitions(SuperoptHarnesses PRIVATE
  SUPEROPT_FUZZ_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
set(libraries SuperoptHarnesses SuperoptCheck SuperoptExecution)

superopt_add_unittest(Fuzz SOURCES CorpusTest.cpp LINK ${libraries})

if(NOT SUPEROPT_BUILD_FUZZER)
  return()
endif()

add_executable(superopt-fuzzer Fuzzer.cpp)
superopt_link(superopt-fuzzer ${libraries})
target_link_options(superopt-fuzzer PRIVATE -fsanitize=fuzzer)

# Coverage guides the search only in the code that reads the input. Unlike
# -fsanitize=fuzzer-no-link, these flags go with the precompiled header.
function(superopt_guide_by target)
  get_target_property(directory ${target} SOURCE_DIR)
  list(TRANSFORM ARGN PREPEND ${directory}/)
  set_property(SOURCE ${ARGN} TARGET_DIRECTORY ${target}
    APPEND PROPERTY COMPILE_OPTIONS
    -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
endfunction()

superopt_guide_by(SuperoptDialect Superopt.cpp)
superopt_guide_by(SuperoptEGraph Extraction.cpp JSONReader.cpp Serialization.cpp)
superopt_guide_by(SuperoptEqSatTransforms
  Match.cpp PreparedRule.cpp Replacement.cpp)
superopt_guide_by(SuperoptExecution Array.cpp Npy.cpp)
superopt_guide_by(SuperoptRules
  Expr.cpp ExprParser.cpp Fold.cpp Lexer.cpp Rational.cpp RuleParser.cpp
  RuleTypes.cpp)
superopt_guide_by(SuperoptSchedule DesignSpace.cpp)
superopt_guide_by(SuperoptTarget CostOverrides.cpp)
