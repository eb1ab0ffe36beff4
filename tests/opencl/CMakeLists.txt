# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include(methods.cmake)

include("${PROJECT_SOURCE_DIR}/examples/opencl/host.cmake")
if(NOT TARGET floatomic_opencl_host)
  return()
endif()

add_compile_definitions(FLOATOMIC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
floatomic_add_gtest(test_opencl SOURCES atomics_test.cpp header_test.cpp
                    LIBRARIES floatomic_opencl_host)
