find_package(GTest REQUIRED)

# superopt_add_unittest(<name> [NO_MLIR] SOURCES <file>... [LINK <library>...])
#
# With NO_MLIR only LLVM and the given libraries are linked.
function(superopt_add_unittest name)
  cmake_parse_arguments(ARG "NO_MLIR" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name}Tests)
  set_target_properties(${name}Tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unittests)
  if(ARG_NO_MLIR)
    target_sources(${name}Tests PRIVATE ${ARG_SOURCES})
    superopt_unite_sources(${name}Tests)
    target_link_libraries(${name}Tests PRIVATE ${ARG_LINK} LLVM)
  else()
    superopt_add_library(${name}TestObjects ${ARG_SOURCES})
    target_include_directories(${name}TestObjects SYSTEM PRIVATE
      $<TARGET_PROPERTY:GTest::gtest,INTERFACE_INCLUDE_DIRECTORIES>)
    superopt_link(${name}Tests ${name}TestObjects ${ARG_LINK})
  endif()
  target_link_libraries(${name}Tests PRIVATE GTest::gtest_main)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
