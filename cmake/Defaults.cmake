# The initial cache of utils/build.sh and of the wheel: MLIR 22, the compiler and
# linker that come with it, and ccache. A -D option overrides each.

if(DEFINED ENV{MLIR_DIR} AND NOT "$ENV{MLIR_DIR}" STREQUAL "")
  set(MLIR_DIR $ENV{MLIR_DIR} CACHE PATH "")
else()
  set(MLIR_DIR /usr/lib/llvm-22/lib/cmake/mlir CACHE PATH "")
endif()

string(REGEX REPLACE "/lib[^/]*/cmake/mlir/*$" "/bin" llvm_tools ${MLIR_DIR})
if(EXISTS ${llvm_tools}/clang++)
  set(CMAKE_C_COMPILER ${llvm_tools}/clang CACHE FILEPATH "")
  set(CMAKE_CXX_COMPILER ${llvm_tools}/clang++ CACHE FILEPATH "")
endif()
if(EXISTS ${llvm_tools}/ld.lld)
  foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS "-B${llvm_tools} -fuse-ld=lld" CACHE STRING "")
  endforeach()
endif()

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM} CACHE STRING "")
endif()
