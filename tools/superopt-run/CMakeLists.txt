add_executable(superopt-run superopt-run.cpp)
superopt_link(superopt-run
  SuperoptCheck SuperoptExecution SuperoptTuner SuperoptRunMain)
