set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Report.css)
file(READ Report.css css)
file(CONFIGURE OUTPUT Style.inc CONTENT "R\"css(@css@)css\"\n" @ONLY)

superopt_add_library(SuperoptReport
  Compose.cpp
  Excerpt.cpp
  Graph.cpp
  HtmlWriter.cpp
  Picture.cpp
  Recorder.cpp
  Text.cpp
  TextWriter.cpp)
set_source_files_properties(HtmlWriter.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
