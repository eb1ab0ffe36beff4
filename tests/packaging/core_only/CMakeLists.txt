cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX ${LANGUAGE})

find_package(floatomic REQUIRED COMPONENTS core OPTIONAL_COMPONENTS mpi)
if(DEFINED Kokkos_DIR OR TARGET floatomic::floatomic)
  message(FATAL_ERROR "COMPONENTS core looked for Kokkos")
endif()

find_package(Threads REQUIRED)
add_executable(app "${PROGRAM}")
target_link_libraries(app PRIVATE floatomic::core Threads::Threads)

if(floatomic_mpi_FOUND AND LANGUAGE STREQUAL "CXX")
  add_executable(mpi_app "${EXAMPLES}/mpi_sum.cpp")
  target_link_libraries(mpi_app PRIVATE floatomic::mpi)
endif()
