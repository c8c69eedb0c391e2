superopt_add_library(SuperoptExecution
  Accuracy.cpp
  Array.cpp
  Cache.cpp
  Exhaustive.cpp
  Externals.cpp
  Inputs.cpp
  Invocation.cpp
  Jit.cpp
  Nesting.cpp
  Npy.cpp
  Object.cpp
  Program.cpp
  ProgramCache.cpp
  Signature.cpp
  Twins.cpp)
# An object library does not pass on the objects of those that it links.
target_sources(SuperoptExecution INTERFACE $<TARGET_OBJECTS:SuperoptReport>)
