superopt_add_library(SuperoptLowering
  Common.cpp
  ConvertToLLVM.cpp
  ConvertToNVVM.cpp
  Embed.cpp
  LowerEntries.cpp
  LowerRuntime.cpp
  SerializeKernels.cpp)
