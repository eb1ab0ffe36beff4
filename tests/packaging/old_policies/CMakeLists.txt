# Many Kokkos applications ask for a CMake so old that it ignores PACKAGE_ROOT and lacks IN_LIST.
if(CMAKE_VERSION VERSION_LESS 4)
  cmake_minimum_required(VERSION 3.0)
else()
  cmake_minimum_required(VERSION 3.5)
endif()
project(app LANGUAGES CXX)

find_package(floatomic REQUIRED ${COMPONENTS})
