set(embedded "")
foreach(machine avx2 avx512 hopper)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/Costs/${machine}.costs)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND embedded "constexpr const char *${machine} = R\"costs(${text})costs\";\n")
endforeach()
file(CONFIGURE OUTPUT MeasuredCosts.inc CONTENT "@embedded@" @ONLY)

superopt_add_library(SuperoptTarget
  CostOverrides.cpp
  Costs.cpp
  Instructions.cpp
  Libdevice.cpp
  Limits.cpp
  Precision.cpp
  Target.cpp)
set_source_files_properties(Costs.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
