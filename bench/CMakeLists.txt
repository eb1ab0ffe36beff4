find_package(benchmark REQUIRED)

if(OpenCL_FOUND)
  add_subdirectory(opencl)
endif()

if(NOT TARGET floatomic::floatomic AND NOT FLOATOMIC_GPU)
  message(STATUS "floatomic: the C++ benchmarks need Kokkos or a GPU compiler, and are left out")
  return()
endif()

add_library(bench_support OBJECT support/suite.cpp)
floatomic_use_kernels(bench_support KOKKOS)
target_include_directories(bench_support PUBLIC . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(bench_support PUBLIC benchmark::benchmark)

function(floatomic_add_benchmark name)
  add_executable(${name} ${ARGN})
  floatomic_use_kernels(${name} KOKKOS)
  target_link_libraries(${name} PRIVATE bench_support)
endfunction()

floatomic_add_benchmark(bench_atomics atomics/main.cpp atomics/floats.cpp atomics/doubles.cpp
                        atomics/structs.cpp atomics/indexed_and_halves.cpp
                        atomics/halves_in_views.cpp atomics/family.cpp)

# An older Kokkos lacks the peers: atomics and ScatterView for structs.
if(Kokkos_VERSION VERSION_GREATER_EQUAL 4)
  add_library(bench_memory OBJECT support/memory.cpp)
  floatomic_use_kernels(bench_memory KOKKOS)
  target_include_directories(bench_memory PRIVATE .)

  floatomic_add_benchmark(bench_applications applications/main.cpp applications/histograms.cpp
                          applications/depositions.cpp applications/maxima.cpp applications/meshes.cpp
                          applications/pairs.cpp applications/shapes.cpp applications/stencils.cpp
                          applications/tensors.cpp applications/tracks.cpp applications/untuned.cpp)
  target_link_libraries(bench_applications PRIVATE bench_memory)

  floatomic_add_benchmark(bench_scatter scatter/main.cpp scatter/sizes.cpp
                          scatter/kernels.cpp scatter/reproducible.cpp)
  target_link_libraries(bench_scatter PRIVATE bench_memory floatomic_matrix)

  # report/build_cost.py times their compile commands.
  foreach(name cost_kokkos cost_floatomic)
    add_library(${name} OBJECT cost/typical.cpp)
    floatomic_use_kernels(${name} KOKKOS)
    if(FLOATOMIC_GPU STREQUAL "CUDA" AND NOT CMAKE_${FLOATOMIC_LANGUAGE}_COMPILER_ID MATCHES Clang)
      target_compile_options(${name} PRIVATE --resource-usage)
    endif()
  endforeach()
  target_compile_definitions(cost_floatomic PRIVATE WITH_FLOATOMIC)

  foreach(name cost_their_scatters cost_our_scatters cost_our_launch)
    add_library(${name} OBJECT cost/scatters.cpp)
    floatomic_use_kernels(${name} KOKKOS)
  endforeach()
  target_compile_definitions(cost_our_scatters PRIVATE WITH_FLOATOMIC)
  target_compile_definitions(cost_our_launch PRIVATE WITH_FLOATOMIC WITH_OUR_LAUNCH)
endif()
