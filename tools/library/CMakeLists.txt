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
set(tools superopt-db superopt-opt superopt-run)
# The suffix keeps Ninja's target names apart. Installing drops it.
foreach(tool ${tools})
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

# Lays the self-contained build out as bin, include and lib in <folder>.
function(install_self_contained component folder)
  set(part COMPONENT ${component} EXCLUDE_FROM_ALL)
  foreach(tool ${tools})
    install(PROGRAMS $<TARGET_FILE:${tool}-thin>
      DESTINATION ${folder}/bin RENAME ${tool} ${part})
  endforeach()
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/superopt-c
    DESTINATION ${folder}/include ${part})
  install(PROGRAMS
    $<TARGET_FILE:SuperoptSelfContained> $<TARGET_FILE:SuperoptRuntimeShared>
    DESTINATION ${folder}/lib ${part})
  foreach(library ${MPFR_LIBRARY} ${GMP_LIBRARY})
    file(REAL_PATH ${library} library)
    if(library MATCHES "([^/]+\\.so\\.[0-9]+)[.0-9]*$")
      install(PROGRAMS ${library}
        DESTINATION ${folder}/lib RENAME ${CMAKE_MATCH_1} ${part})
    endif()
  endforeach()
endfunction()

install_self_contained(self-contained .)
if(SKBUILD)
  install_self_contained(python superopt)
  foreach(tool ${tools})
    install(PROGRAMS ${PROJECT_SOURCE_DIR}/python/launcher.py
      DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${tool}
      COMPONENT python EXCLUDE_FROM_ALL)
  endforeach()
endif()
