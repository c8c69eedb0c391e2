add_executable(superopt-egraph
  Export.cpp
  Extract.cpp
  Saturate.cpp
  superopt-egraph.cpp)

# Loading the shared LLVM would take longer than most extractions.
target_link_libraries(superopt-egraph PRIVATE
  SuperoptEGraph LLVMSupport ${CMAKE_DL_LIBS})
target_link_options(superopt-egraph PRIVATE
  LINKER:--as-needed LINKER:--gc-sections)
