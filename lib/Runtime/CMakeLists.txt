superopt_add_library(SuperoptRuntime NO_MLIR
  Cblas.cpp
  Constants.cpp
  Copies.cpp
  Cublas.cpp
  CublasLibrary.cpp
  Cuda.cpp
  Driver.cpp
  Error.cpp
  Launch.cpp
  TensorMap.cpp
  ThreadPool.cpp
  Timer.cpp)
# This code is on the path of every call, so it is optimized in every build.
target_compile_options(SuperoptRuntime PRIVATE -O2)
# Workers and the destructors of threads would outlive a `dlclose`.
target_link_options(SuperoptRuntime INTERFACE LINKER:-z,nodelete)

# All that compiled code needs, for programs that run it without the compiler.
add_library(SuperoptRuntimeShared SHARED Builtins.cpp GpuDialect.cpp)
target_compile_options(SuperoptRuntimeShared PRIVATE -O2)
set_target_properties(SuperoptRuntimeShared PROPERTIES
  OUTPUT_NAME SuperoptRuntime)
target_link_libraries(SuperoptRuntimeShared PRIVATE
  SuperoptRuntime Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(SuperoptRuntimeShared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/standalone.map)
# Compiled code may call glibc's vector functions, which few programs load.
find_library(MVEC_LIBRARY mvec)
if(MVEC_LIBRARY)
  target_link_libraries(SuperoptRuntimeShared PRIVATE
    -Wl,--push-state,--no-as-needed ${MVEC_LIBRARY} -Wl,--pop-state)
endif()
