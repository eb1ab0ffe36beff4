find_package(Threads REQUIRED)

add_executable(max_by_magnitude max_by_magnitude.cpp)
target_link_libraries(max_by_magnitude PRIVATE floatomic::core floatomic_warnings Threads::Threads)

if(TARGET floatomic::floatomic)
  add_library(column_stats_io STATIC column_stats/options.cpp column_stats/output.cpp)
  target_link_libraries(column_stats_io PUBLIC floatomic_matrix PRIVATE floatomic_warnings)

  add_executable(column_stats column_stats/main.cpp)
  target_link_libraries(column_stats PRIVATE column_stats_io)
  add_executable(quick_start quick_start.cpp)
  add_executable(histogram histogram.cpp)
  foreach(example column_stats quick_start histogram)
    floatomic_use_kernels(${example} KOKKOS)
  endforeach()
endif()

if(TARGET floatomic::mpi)
  add_executable(mpi_sum mpi_sum.cpp)
  target_link_libraries(mpi_sum PRIVATE floatomic::mpi floatomic_warnings)
endif()

if(OpenCL_FOUND)
  add_subdirectory(opencl)
endif()
if(FLOATOMIC_GPU)
  add_subdirectory(gpu)
endif()
