find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

# What every test program may include: the harness, and the GPU runtime wrapper in src/.
add_library(floatomic_test_base INTERFACE)
target_include_directories(floatomic_test_base INTERFACE . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(floatomic_test_base INTERFACE
  floatomic::core floatomic_warnings GTest::gtest Threads::Threads)

# How a program built on a GPU Kokkos ends on a machine with no GPU.
set(no_gpu "libcuda.so.1: cannot open|cudaErrorNoDevice|cudaErrorInsufficientDriver|hipErrorNoDevice")

# floatomic_add_test(NAME COMMAND...): exit code 77 reports a skip, and a hang is a failure.
function(floatomic_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
    SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "${no_gpu}")
endfunction()

# floatomic_add_gtest(NAME SOURCES ... [LIBRARIES ...]): a host program with GoogleTest's main.
function(floatomic_add_gtest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE floatomic_test_base GTest::gtest_main ${arg_LIBRARIES})
  floatomic_add_test(${name} ${name})
endfunction()

include(Checks.cmake)

add_subdirectory(body)
add_subdirectory(core)
foreach(folder flags headers host interleavings layers load misuse one_meaning operations planning proof sweep)
  add_subdirectory(${folder})
endforeach()
if(FLOATOMIC_PLAIN_NVCC)
  add_subdirectory(ptx)
endif()
add_subdirectory(matrix)
add_subdirectory(exact_sum)
if(TARGET floatomic::floatomic)
  add_subdirectory(kokkos)
  add_subdirectory(random)
endif()
if(TARGET floatomic::mpi)
  add_subdirectory(mpi)
endif()
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(programs)
  add_subdirectory(releases)
  add_subdirectory(packaging)
endif()
add_subdirectory(waves)
if(FLOATOMIC_GPU STREQUAL "HIP")
  add_subdirectory(hip)
elseif(FLOATOMIC_GPU STREQUAL "SYCL")
  add_subdirectory(sycl)
elseif(FLOATOMIC_GPU STREQUAL "CUDA" AND NOT TARGET floatomic::floatomic)
  add_subdirectory(portable)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND CMAKE_CROSSCOMPILING_EMULATOR)
  add_subdirectory(aarch64)
endif()
if(OpenCL_FOUND)
  add_subdirectory(opencl)
endif()

# What `ctest -L kokkos` needs: the part of the suite that another Kokkos could change.
add_custom_target(kokkos_programs)
foreach(program kokkos_test kokkos_bounds_test kokkos_memory_test random_test mpi_test mpi_misuse mpi_sum release_programs
                floatomic-info column_stats two_stream quick_start histogram springs max_by_magnitude)
  if(TARGET ${program})
    add_dependencies(kokkos_programs ${program})
  endif()
endforeach()
