# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include(host.cmake)
if(NOT TARGET floatomic_opencl_host)
  return()
endif()

add_executable(example_opencl station_summary.cpp)
target_link_libraries(example_opencl PRIVATE floatomic_opencl_host)
add_test(NAME example.opencl COMMAND example_opencl)
set_tests_properties(example.opencl PROPERTIES SKIP_RETURN_CODE 77)
