add_executable(superopt-db superopt-db.cpp)
superopt_link(superopt-db SuperoptDbMain)
