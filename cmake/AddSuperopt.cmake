# Helpers that declare superopt's generated headers, libraries and programs.

include_directories(SYSTEM
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS} ${MPFR_INCLUDE_DIR})
include_directories(${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)

# -ffp-contract=off: what the compiler computes must not depend on whether the
# machine that built it has fused multiply-adds.
add_compile_options(
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
  -ffp-contract=off -ffunction-sections -fdata-sections
  $<$<COMPILE_LANGUAGE:CXX>:-fvisibility-inlines-hidden>
  $<$<BOOL:${SUPEROPT_WERROR}>:-Werror>
  $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
if(NOT LLVM_ENABLE_RTTI)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()

# Depends on every generated header.
add_custom_target(SuperoptHeaders)

# Owns the precompiled header that every library built on MLIR reuses.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(SuperoptPrecompiled OBJECT EXCLUDE_FROM_ALL
  ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_precompile_headers(SuperoptPrecompiled PRIVATE
  ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)

# superopt_tablegen(<target> <file.td> <output> <flags> [<output> <flags>]...)
function(superopt_tablegen target definitions)
  set(LLVM_TARGET_DEFINITIONS ${definitions})
  while(ARGN)
    list(POP_FRONT ARGN output flags)
    separate_arguments(flags)
    mlir_tablegen(${output} ${flags})
  endwhile()
  add_public_tablegen_target(${target})
  add_dependencies(SuperoptHeaders ${target})
endfunction()

# Generates Passes.h.inc, with register<group>Passes(), from Passes.td.
function(superopt_add_passes group)
  superopt_tablegen(Superopt${group}PassesIncGen Passes.td
    Passes.h.inc "-gen-pass-decls -name ${group}")
endfunction()

# Compiles the sources of each folder in a few large units. Most of the time of a
# small unit goes to instantiating MLIR's templates once more.
function(superopt_unite_sources target)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${SUPEROPT_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^[^/].*\\.cpp$")
  set(seen "")
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${target}${folder}" folder)
    set(siblings ${seen})
    list(FILTER siblings INCLUDE REGEX "^${folder}$")
    list(LENGTH siblings position)
    list(APPEND seen ${folder})
    math(EXPR part "${position} / 26")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}${part})
  endforeach()
endfunction()

# superopt_add_library(<name> [NO_MLIR] <source>...)
#
# Libraries are object libraries, so that the same objects serve the links
# against the shared MLIR and the self-contained one.
function(superopt_add_library name)
  cmake_parse_arguments(ARG "NO_MLIR" "" "" ${ARGN})
  add_library(${name} OBJECT ${ARG_UNPARSED_ARGUMENTS})
  superopt_unite_sources(${name})
  if(NOT ARG_NO_MLIR)
    add_dependencies(${name} SuperoptHeaders)
    target_precompile_headers(${name} REUSE_FROM SuperoptPrecompiled)
  endif()
endfunction()

# superopt_link(<target> <library>...)
#
# Links the compiler (everything that the pipelines need), the other given
# libraries and MLIR into <target>.
function(superopt_link target)
  set(archives "")
  if(NOT MLIR_LINK_MLIR_DYLIB)
    # Beyond the compiler's: the JIT, and what the stock tools are made of.
    set(archives MLIRExecutionEngineUtils MLIRLspServerLib MLIROptLib
      MLIRRegisterAllDialects MLIRRegisterAllExtensions MLIRRegisterAllPasses
      MLIRToLLVMIRTranslationRegistration)
  endif()
  target_link_libraries(${target} PRIVATE
    ${SUPEROPT_COMPILER_LIBRARIES} ${ARGN} ${archives} Superopt::Dependencies)
endfunction()

set(SUPEROPT_COMPILER_LIBRARIES
  SuperoptEGraph
  SuperoptRuntime
  SuperoptTarget
  SuperoptRVSDGDialect
  SuperoptEqSatDialect
  SuperoptDialect
  SuperoptNumerics
  SuperoptMath
  SuperoptApproximation
  SuperoptRules
  SuperoptRVSDGTransforms
  SuperoptEqSatTransforms
  SuperoptTransforms
  SuperoptConversion
  SuperoptSchedule
  SuperoptLowering
  SuperoptSelect
  SuperoptDatabase
  SuperoptPipelines)
