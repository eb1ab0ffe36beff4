cmake_minimum_required(VERSION 3.22)
project(column_stats LANGUAGES CXX)

find_package(floatomic 0.2 REQUIRED)
file(GLOB helpers "${EXAMPLES}/matrix/*.cpp" "${EXAMPLES}/column_stats/o*.cpp")
add_executable(app "${EXAMPLES}/column_stats/main.cpp" ${helpers})
target_include_directories(app PRIVATE "${EXAMPLES}")
target_link_libraries(app PRIVATE floatomic::floatomic)
include(../kokkos_language.cmake)
