# libSuperopt.so: the C API.

set(libraries SuperoptCheck SuperoptExecution SuperoptCAPI)
set(exports ${PROJECT_SOURCE_DIR}/lib/Runtime/exports.map)
set(link_options
  LINKER:--version-script=${exports} LINKER:--gc-sections LINKER:-z,defs)

add_library(Superopt SHARED)
superopt_link(Superopt ${libraries})
target_link_options(Superopt PRIVATE ${link_options})
set_target_properties(Superopt PROPERTIES LINK_DEPENDS ${exports})

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# The self-contained build, in <build>/self-contained: a second link of the same
# objects with MLIR's and LLVM's archives, and the tools as thin programs over
# it. It is built only on request, by the target `self-contained`.

set(prefix ${PROJECT_BINARY_DIR}/self-contained)

# The imported targets of the archives would bring the shared LLVM along.
set(archive_patterns libMLIR*.a libLLVM*.a libPolly*.a)
list(TRANSFORM archive_patterns PREPEND ${LLVM_LIBRARY_DIR}/)
file(GLOB archives ${archive_patterns})

add_library(SuperoptSelfContained SHARED EXCLUDE_FROM_ALL)
target_link_libraries(SuperoptSelfContained PRIVATE
  ${SUPEROPT_COMPILER_LIBRARIES} ${libraries} SuperoptTuner
  SuperoptDbMain SuperoptOptMain SuperoptRunMain
  -Wl,--start-group ${archives} -Wl,--end-group
  -l:libz.so.1 -l:libzstd.so.1 ${MPFR_LIBRARY} ${GMP_LIBRARY}
  Threads::Threads ${CMAKE_DL_LIBS})
# Unlike a RUNPATH, an RPATH also finds GMP for the MPFR that lies beside us.
target_link_options(SuperoptSelfContained PRIVATE
  ${link_options} LINKER:--strip-all LINKER:--disable-new-dtags)
set_target_properties(SuperoptSelfContained PROPERTIES
  OUTPUT_NAME Superopt
  LIBRARY_OUTPUT_DIRECTORY ${prefix}/lib
  LINK_DEPENDS ${exports}
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH $ORIGIN)

add_custom_target(self-contained)
add_dependencies(self-contained SuperoptRuntimeShared)
# utils/package.sh drops the suffix, which keeps Ninja's target names apart.
foreach(tool superopt-db superopt-opt superopt-run)
  add_executable(${tool}-thin EXCLUDE_FROM_ALL ../${tool}/${tool}.cpp)
  target_link_libraries(${tool}-thin PRIVATE SuperoptSelfContained)
  # LD_LIBRARY_PATH must not swap in another build of the library.
  target_link_options(${tool}-thin PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(${tool}-thin PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${prefix}/bin
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH $ORIGIN/../lib)
  add_dependencies(self-contained ${tool}-thin)
endforeach()
