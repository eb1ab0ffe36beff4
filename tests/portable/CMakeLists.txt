# The shared test body, built for NVIDIA GPUs in the less usual ways: the group `portable`.
add_custom_target(portable_checks)

function(add_portable_test name architectures)
  add_executable(${name} ${ARGN})
  floatomic_use_kernels(${name})
  target_link_libraries(${name} PRIVATE core_main floatomic_test_body)
  set_target_properties(${name} PROPERTIES
    CUDA_ARCHITECTURES "${architectures}" EXPORT_COMPILE_COMMANDS OFF)
  floatomic_build_with(portable ${name})
  floatomic_add_check(portable ${name} ${name} --gpu)
endfunction()
set(sample scalars.cpp structs.cpp ../core/senders.cpp)

if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang")
  add_portable_test(many_architectures "50-real;90" ${sample})
  return()
elseif(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_portable_test(many_architectures "75-real;80;100-real;120" ${sample})
else()
  add_portable_test(many_architectures "50-real;60-real;70-real;90" ${sample})
  # A newer GPU's driver compiles these, and so runs the code paths of an older one.
  foreach(architecture 50 60 70)
    add_portable_test(from_ptx_${architecture} ${architecture}-virtual ${sample})
  endforeach()
  floatomic_add_check(portable old_stores python3 "${CMAKE_CURRENT_SOURCE_DIR}/check_old_store.py"
    "${CMAKE_CUDA_COMPILER}" "-I${PROJECT_SOURCE_DIR}/include" "-I${FLOATOMIC_GENERATED_INCLUDE_DIR}")
endif()

add_portable_test(relocatable "${CMAKE_CUDA_ARCHITECTURES}" ${sample})
set_target_properties(relocatable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

find_path(FLOATOMIC_HIP_INCLUDE_DIR hip/nvidia_detail/nvidia_hip_runtime.h PATHS /opt/rocm/include)
if(NOT FLOATOMIC_HIP_INCLUDE_DIR)
  message(STATUS "floatomic: no HIP headers, so the tests of HIP's NVIDIA platform are left out")
  return()
endif()
add_portable_test(hip_on_nvidia "${CMAKE_CUDA_ARCHITECTURES}"
  ../core/scalars.cpp ../core/pairs.cpp ../core/wide_types.cpp ../core/halves.cpp
  ../core/integers.cpp)
add_portable_test(hip_on_nvidia_sample "${CMAKE_CUDA_ARCHITECTURES}" ${sample})
foreach(target hip_on_nvidia hip_on_nvidia_sample)
  target_include_directories(${target} SYSTEM PRIVATE "${FLOATOMIC_HIP_INCLUDE_DIR}")
  target_compile_definitions(${target} PRIVATE __HIP_PLATFORM_NVIDIA__)
  target_compile_options(${target} PRIVATE
    "--pre-include=${CMAKE_CURRENT_SOURCE_DIR}/hip_on_cuda.hpp")
endforeach()
