superopt_add_library(SuperoptDatabase Database.cpp LoadPlans.cpp SQLite.cpp)
target_include_directories(SuperoptDatabase SYSTEM PRIVATE ${SQLITE_INCLUDE_DIR})
