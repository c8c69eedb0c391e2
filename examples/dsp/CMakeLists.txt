# A small compiler with a dialect of its own, which embeds superopt.
cmake_minimum_required(VERSION 3.22)
project(dsp LANGUAGES C CXX)

set(SUPEROPT_SOURCE_DIR "" CACHE PATH
  "A checkout of superopt to build, in place of an installed one")
if(SUPEROPT_SOURCE_DIR)
  find_package(MLIR REQUIRED CONFIG)
  add_subdirectory(${SUPEROPT_SOURCE_DIR} superopt)
else()
  # This finds MLIR too.
  find_package(Superopt 0.1 REQUIRED CONFIG)
endif()

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include_directories(SYSTEM ${MLIR_INCLUDE_DIRS} ${PROJECT_BINARY_DIR})

set(LLVM_TARGET_DEFINITIONS DspOps.td)
mlir_tablegen(DspDialect.h.inc -gen-dialect-decls)
mlir_tablegen(DspDialect.cpp.inc -gen-dialect-defs)
mlir_tablegen(DspOps.h.inc -gen-op-decls)
mlir_tablegen(DspOps.cpp.inc -gen-op-defs)
add_public_tablegen_target(DspIncGen)

add_executable(dsp-opt DspDialect.cpp dsp-opt.cpp)
add_dependencies(dsp-opt DspIncGen)
target_link_libraries(dsp-opt PRIVATE Superopt::Compiler)
mlir_target_link_libraries(dsp-opt PRIVATE MLIROptLib)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(dsp-opt PRIVATE -fno-rtti)
endif()

configure_file(test/lit.cfg.py.in test/lit.site.cfg.py @ONLY)
