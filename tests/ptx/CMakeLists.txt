foreach(architecture 75 80 90 120)
  floatomic_add_check(nvcc ptx_sm_${architecture}
    python3 "${CMAKE_CURRENT_SOURCE_DIR}/check_ptx.py" ${architecture} "${CMAKE_CUDA_COMPILER}"
    -std=c++17 "-I${PROJECT_SOURCE_DIR}/include" "-I${FLOATOMIC_GENERATED_INCLUDE_DIR}")
endforeach()
