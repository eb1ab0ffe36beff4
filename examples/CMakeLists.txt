if(OpenCL_FOUND)
  add_subdirectory(opencl)
endif()
