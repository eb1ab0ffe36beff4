# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include("${PROJECT_SOURCE_DIR}/examples/opencl/host.cmake")
if(NOT TARGET floatomic_opencl_host)
  return()
endif()

add_executable(bench_opencl contended_add.cpp)
target_link_libraries(bench_opencl PRIVATE floatomic_opencl_host benchmark::benchmark)
