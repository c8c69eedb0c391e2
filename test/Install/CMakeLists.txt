# A user of the installed C libraries, which utils/test_install.sh builds.
cmake_minimum_required(VERSION 3.22)
project(installed LANGUAGES C CXX)

find_package(Superopt 0.1 REQUIRED CONFIG COMPONENTS CAPI Runtime)
find_package(Threads REQUIRED)

add_executable(entry ../CAPI/entry.c)
target_link_libraries(entry PRIVATE Superopt::CAPI Threads::Threads)

# Each installed header compiles alone, as C99 or as C++17.
get_target_property(includes Superopt::Runtime INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB_RECURSE headers RELATIVE ${includes} ${includes}/*)
add_library(headers OBJECT)
foreach(header ${headers})
  if(header MATCHES "^superopt-c/")
    set(source ${header}.c)
  else()
    set(source ${header}.cpp)
  endif()
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n")
  target_sources(headers PRIVATE ${PROJECT_BINARY_DIR}/${source})
endforeach()
target_include_directories(headers PRIVATE ${includes})
target_include_directories(headers SYSTEM PRIVATE ${MLIR_INCLUDE_DIR})
target_compile_options(headers PRIVATE -Wall -Wextra -Wpedantic -Werror)
set_target_properties(headers PROPERTIES C_STANDARD 99 CXX_STANDARD 17)
