cmake_minimum_required(VERSION 3.22)
project(superopt VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Neither a parent project nor the wheel wants what only our developers need.
set(standalone OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(standalone ON)
endif()
option(SUPEROPT_INCLUDE_TOOLS "Configure the tools and the plugin"
  ${PROJECT_IS_TOP_LEVEL})
option(SUPEROPT_INCLUDE_TESTS "Configure the tests" ${standalone})
option(SUPEROPT_INSTALL "Install the libraries and the package" ${standalone})
option(SUPEROPT_WERROR "Treat compiler warnings as errors" OFF)

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR
    "superopt needs MLIR 22, but ${MLIR_DIR} has ${LLVM_PACKAGE_VERSION}")
endif()
if(PROJECT_IS_TOP_LEVEL AND TARGET MLIR)
  option(MLIR_LINK_MLIR_DYLIB "Link the shared MLIR, not its archives" ON)
endif()
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
# The library itself is opened at run time.
find_path(SQLITE_INCLUDE_DIR sqlite3.h REQUIRED)
# Only `superopt-egraph verify` needs Z3.
find_path(Z3_INCLUDE_DIR z3++.h)
find_library(Z3_LIBRARY z3)

list(APPEND CMAKE_MODULE_PATH
  ${PROJECT_SOURCE_DIR}/cmake ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(SuperoptDependencies)
include(AddSuperopt)

# A parent project builds only what it links.
set(on_demand EXCLUDE_FROM_ALL)
if(PROJECT_IS_TOP_LEVEL OR SUPEROPT_INSTALL)
  set(on_demand "")
endif()

add_subdirectory(include/superopt)
add_subdirectory(lib ${on_demand})
add_subdirectory(tools/library ${on_demand})
if(SUPEROPT_INCLUDE_TOOLS OR SUPEROPT_INCLUDE_TESTS)
  add_subdirectory(tools)
endif()
include(ExportSuperopt)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(python)
endif()
if(SUPEROPT_INCLUDE_TESTS)
  add_subdirectory(unittests)
  add_subdirectory(test)
endif()
