cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(floatomic GIT_REPOSITORY "${REPOSITORY}" GIT_TAG main)
  FetchContent_MakeAvailable(floatomic)
else()
  # Found here, Kokkos' variables reach this folder too.
  find_package(Kokkos REQUIRED)
  add_subdirectory("${SOURCE}" floatomic)
endif()

add_executable(app "${EXAMPLES}/quick_start.cpp")
target_link_libraries(app PRIVATE floatomic::floatomic)

if(REPOSITORY AND NOT LANGUAGE STREQUAL "CXX")
  find_package(Kokkos REQUIRED)
endif()
include(../kokkos_language.cmake)
