superopt_add_library(SuperoptRVSDGDialect
  Memory.cpp
  RVSDG.cpp
  Skeleton.cpp
  Values.cpp
  Views.cpp
  Work.cpp)
