cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX)
add_executable(app "${EXAMPLES}/quick_start.cpp")

find_package(floatomic REQUIRED)
target_link_libraries(app PRIVATE floatomic::floatomic)

include(../kokkos_language.cmake)
