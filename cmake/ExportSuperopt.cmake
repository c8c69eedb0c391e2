# What other projects use: the Superopt:: targets, and their install rules.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# superopt_export(<target> <name>) makes <target> known as Superopt::<name>.
function(superopt_export target name)
  add_library(Superopt::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

superopt_export(Superopt CAPI)
superopt_export(SuperoptCompiler Compiler)
superopt_export(SuperoptRuntimeShared Runtime)

if(NOT SUPEROPT_INSTALL)
  return()
endif()

set(programs "")
foreach(program superopt-db superopt-egraph superopt-lsp-server superopt-opt
                superopt-run superopt-verify-rules SuperoptPlugin)
  if(TARGET ${program})
    list(APPEND programs ${program})
  endif()
endforeach()
# MLIR's shared library need not be where the loader looks.
set_target_properties(Superopt ${programs} PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON)

if(programs)
  install(TARGETS ${programs} COMPONENT tools
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT tools)
endif()
install(TARGETS Superopt SuperoptRuntimeShared EXPORT SuperoptTargets
  COMPONENT libraries)
install(TARGETS SuperoptCompiler EXPORT SuperoptCompilerTargets
  COMPONENT development)

install(DIRECTORY include/superopt-c TYPE INCLUDE COMPONENT development)
install(FILES
  include/superopt/DialectSuperoptInterface.h include/superopt/Registration.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/superopt COMPONENT development)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Superopt)
configure_package_config_file(cmake/SuperoptConfig.cmake.in
  cmake/SuperoptConfig.cmake INSTALL_DESTINATION ${package}
  NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(cmake/SuperoptConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES
  cmake/SuperoptDependencies.cmake
  ${PROJECT_BINARY_DIR}/cmake/SuperoptConfig.cmake
  ${PROJECT_BINARY_DIR}/cmake/SuperoptConfigVersion.cmake
  DESTINATION ${package} COMPONENT development)
foreach(targets SuperoptTargets SuperoptCompilerTargets)
  install(EXPORT ${targets} NAMESPACE Superopt:: DESTINATION ${package}
    COMPONENT development)
endforeach()
