add_executable(superopt-egraph superopt-egraph.cpp)
target_link_libraries(superopt-egraph PRIVATE SuperoptEGraph LLVM)
