# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# The host code that the OpenCL example, tests and benchmark share.
include_guard(GLOBAL)

find_path(FLOATOMIC_OPENCL_HPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(NOT FLOATOMIC_OPENCL_HPP_DIR)
  message(STATUS "floatomic: no OpenCL programs: CL/opencl.hpp (opencl-clhpp-headers) is missing")
  return()
endif()

add_library(floatomic_opencl_host INTERFACE)
target_include_directories(floatomic_opencl_host INTERFACE "${CMAKE_CURRENT_LIST_DIR}")
target_include_directories(floatomic_opencl_host SYSTEM INTERFACE "${FLOATOMIC_OPENCL_HPP_DIR}")
target_link_libraries(floatomic_opencl_host
                      INTERFACE floatomic::core floatomic_warnings OpenCL::OpenCL)
