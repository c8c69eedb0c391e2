# A stand-in for the CUDA driver. The unit tests link it, so the runtime finds it
# already loaded; lit tests put its folder on LD_LIBRARY_PATH.
add_library(MockCuda SHARED MockCuda.cpp)
set_target_properties(MockCuda PROPERTIES
  OUTPUT_NAME cuda
  SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mock)

# Likewise for cuBLASLt, which only the unit tests use.
add_library(MockCublas SHARED MockCublas.cpp)
set_target_properties(MockCublas PROPERTIES
  OUTPUT_NAME cublasLt
  SOVERSION 13
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

superopt_add_unittest(Runtime NO_MLIR
  SOURCES CublasTest.cpp CudaTest.cpp ThreadPoolTest.cpp
  LINK SuperoptRuntime MockCublas MockCuda Threads::Threads ${CMAKE_DL_LIBS})
# An RPATH comes before LD_LIBRARY_PATH, which may hold the real driver.
target_link_options(RuntimeTests PRIVATE LINKER:--disable-new-dtags)
