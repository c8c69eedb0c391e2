superopt_add_library(SuperoptDbMain DbMain.cpp)
superopt_add_library(SuperoptOptMain OptMain.cpp)
superopt_add_library(SuperoptRunMain
  Emit.cpp Pareto.cpp ParetoPlot.cpp RunMain.cpp RunOptions.cpp)
target_compile_definitions(SuperoptRunMain PRIVATE
  SUPEROPT_VERSION="${PROJECT_VERSION}")
