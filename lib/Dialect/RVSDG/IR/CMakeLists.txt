superopt_add_library(SuperoptRVSDGDialect
  BufferViews.cpp
  Memory.cpp
  RVSDG.cpp
  Skeleton.cpp
  Values.cpp
  Views.cpp
  Work.cpp)
