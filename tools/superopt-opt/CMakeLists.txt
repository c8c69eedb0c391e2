add_executable(superopt-opt superopt-opt.cpp)
superopt_link(superopt-opt SuperoptOptMain)
