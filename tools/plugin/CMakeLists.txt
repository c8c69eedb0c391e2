superopt_add_library(SuperoptPluginMain Plugin.cpp)
target_compile_definitions(SuperoptPluginMain PRIVATE
  SUPEROPT_VERSION="${PROJECT_VERSION}")
add_library(SuperoptPlugin MODULE)
set_target_properties(SuperoptPlugin PROPERTIES PREFIX "")
superopt_link(SuperoptPlugin SuperoptPluginMain)
