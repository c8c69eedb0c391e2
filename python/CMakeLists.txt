# The Python package's extension, and an importable package in <build>/python.
#
# This is also a project of its own, for a machine that has no MLIR:
#   cmake -S python -B build -DSUPEROPT_PREFIX=<the unpacked superopt.tar.xz>

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(superopt-python LANGUAGES CXX)
  set(CMAKE_CXX_STANDARD 20)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(SUPEROPT_PREFIX "" CACHE PATH "Holds superopt's bin, include and lib")
  if(NOT EXISTS ${SUPEROPT_PREFIX}/lib/libSuperopt.so)
    message(FATAL_ERROR "SUPEROPT_PREFIX must hold lib/libSuperopt.so")
  endif()
  add_library(Superopt SHARED IMPORTED)
  set_target_properties(Superopt PROPERTIES
    IMPORTED_LOCATION ${SUPEROPT_PREFIX}/lib/libSuperopt.so
    INTERFACE_INCLUDE_DIRECTORIES ${SUPEROPT_PREFIX}/include)
  set(SUPEROPT_UNITY_BUILD ON)
  set(tools ${SUPEROPT_PREFIX}/bin)
  set(if_missing FATAL_ERROR)
else()
  set(tools ${PROJECT_BINARY_DIR}/bin)
  set(if_missing STATUS)
  if(SKBUILD)
    set(if_missing FATAL_ERROR)
  endif()
endif()

if(NOT SKBUILD AND EXISTS ${PROJECT_BINARY_DIR}/venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_BINARY_DIR}/venv/bin/python)
endif()
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module NumPy)
if(Python_FOUND AND Python_NumPy_VERSION VERSION_GREATER_EQUAL 2)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET)
endif()
if(NOT nanobind_FOUND)
  message(${if_missing} "The Python package is not built: it needs Python 3.11 "
    "or later with its headers, NumPy 2 and nanobind")
  return()
endif()

# Unlike LLVM, nanobind needs exceptions and RTTI.
get_directory_property(options COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "-fno-(exceptions|rtti)")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

set(package ${PROJECT_BINARY_DIR}/python/superopt)
nanobind_add_module(SuperoptPython NOMINSIZE NB_SUPPRESS_WARNINGS
  NB_DOMAIN superopt
  extension/Array.cpp
  extension/Call.cpp
  extension/Elementwise.cpp
  extension/Exchange.cpp
  extension/Module.cpp
  extension/Operands.cpp
  extension/Program.cpp
  extension/Staging.cpp)
target_link_libraries(SuperoptPython PRIVATE Superopt Python::NumPy)
# A small call is mostly calls of the interpreter.
target_compile_options(SuperoptPython PRIVATE -fno-plt)
# LD_LIBRARY_PATH must not swap in another build of the library.
target_link_options(SuperoptPython PRIVATE LINKER:--disable-new-dtags)
set_target_properties(SuperoptPython PROPERTIES
  UNITY_BUILD "${SUPEROPT_UNITY_BUILD}"
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH $ORIGIN/lib)
install(TARGETS SuperoptPython
  LIBRARY DESTINATION superopt COMPONENT python EXCLUDE_FROM_ALL)

# Links, so that an edit of a Python file needs no build.
file(GLOB old_links ${package}/*)
foreach(link ${old_links})
  if(IS_SYMLINK ${link})
    file(REMOVE ${link})
  endif()
endforeach()
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${tools} ${package}/bin SYMBOLIC)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/superopt
  superopt/*)
list(REMOVE_ITEM sources __pycache__)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/superopt/${source}
    ${package}/${source} SYMBOLIC)
endforeach()
