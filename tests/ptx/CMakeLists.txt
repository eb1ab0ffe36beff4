set(nvcc "${CMAKE_CUDA_COMPILER}" -std=c++17 "-I${PROJECT_SOURCE_DIR}/include"
  "-I${FLOATOMIC_GENERATED_INCLUDE_DIR}")

foreach(architecture 75 80 90 120)
  floatomic_add_check(nvcc ptx_sm_${architecture}
    python3 "${CMAKE_CURRENT_SOURCE_DIR}/check_ptx.py" ${architecture} ${nvcc})
endforeach()

floatomic_add_check(nvcc ptx_fast_math
  sh -c [["$@" -o fast_math.ptx && grep -q negate_operand fast_math.ptx && ! grep ftz fast_math.ptx]]
  sh ${nvcc} --use_fast_math -ptx "${CMAKE_CURRENT_SOURCE_DIR}/fast_math.cu")
