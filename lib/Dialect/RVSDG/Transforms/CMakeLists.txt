superopt_add_library(SuperoptRVSDGTransforms
  Inline.cpp
  Structure.cpp)
