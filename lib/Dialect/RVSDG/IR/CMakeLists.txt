superopt_add_library(SuperoptRVSDGDialect
  RVSDG.cpp
  Values.cpp)
