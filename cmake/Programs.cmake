# How floatomic's own programs are compiled. None of this reaches its users' targets.

# FLOATOMIC_GPU is CUDA, HIP, SYCL or empty. FLOATOMIC_LANGUAGE compiles the sources that hold
# kernels. Kokkos decides both. Without it, naming a GPU compiler or back end does.
set(FLOATOMIC_GPU "")
set(FLOATOMIC_LANGUAGE CXX)
string(TOUPPER "${FLOATOMIC_BACKEND}" backend)
if(TARGET floatomic::floatomic)
  foreach(gpu CUDA HIP SYCL)
    if(Kokkos_ENABLE_${gpu})
      set(FLOATOMIC_GPU ${gpu})
    endif()
  endforeach()
  if(Kokkos_COMPILE_LANGUAGE)
    set(FLOATOMIC_LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
  endif()
  if(Kokkos_${FLOATOMIC_LANGUAGE}_ARCHITECTURES AND NOT CMAKE_${FLOATOMIC_LANGUAGE}_ARCHITECTURES)
    set(CMAKE_${FLOATOMIC_LANGUAGE}_ARCHITECTURES ${Kokkos_${FLOATOMIC_LANGUAGE}_ARCHITECTURES})
  endif()
elseif(CMAKE_CUDA_COMPILER OR backend MATCHES "^(CUDA|PTX)$")
  set(FLOATOMIC_GPU CUDA)
  set(FLOATOMIC_LANGUAGE CUDA)
elseif(CMAKE_HIP_COMPILER OR backend STREQUAL "HIP")
  set(FLOATOMIC_GPU HIP)
  set(FLOATOMIC_LANGUAGE HIP)
elseif(backend STREQUAL "SYCL")
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-fsycl FLOATOMIC_COMPILES_SYCL)
  if(FLOATOMIC_COMPILES_SYCL)
    set(FLOATOMIC_GPU SYCL)
  else()
    message(FATAL_ERROR "floatomic: FLOATOMIC_BACKEND=SYCL needs a compiler that takes -fsycl. "
                        "Use a fresh build folder, with -DCMAKE_CXX_COMPILER=icpx.")
  endif()
endif()

# icpx's default is fast math, and the programs compare results bit by bit.
add_compile_options($<$<CXX_COMPILER_ID:IntelLLVM>:-fp-model=precise>)
add_link_options($<$<CXX_COMPILER_ID:IntelLLVM>:-fp-model=precise>)

if(NOT FLOATOMIC_LANGUAGE STREQUAL "CXX")
  enable_language(${FLOATOMIC_LANGUAGE})
  set(CMAKE_${FLOATOMIC_LANGUAGE}_STANDARD 17)
  if(Kokkos_CXX_STANDARD)
    set(CMAKE_${FLOATOMIC_LANGUAGE}_STANDARD ${Kokkos_CXX_STANDARD})
  endif()
  set(CMAKE_${FLOATOMIC_LANGUAGE}_EXTENSIONS OFF)
endif()

option(FLOATOMIC_WARNINGS_AS_ERRORS "Fail on a warning in floatomic's own programs" OFF)
mark_as_advanced(FLOATOMIC_WARNINGS_AS_ERRORS)
set(warnings -Wall -Wextra -Wshadow -Wconversion $<$<BOOL:${FLOATOMIC_WARNINGS_AS_ERRORS}>:-Werror>)
if(NOT FLOATOMIC_GPU STREQUAL "CUDA")
  list(APPEND warnings -Wpedantic) # nvcc's generated code is not.
endif()
set(is_nvcc "$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>")
add_library(floatomic_warnings INTERFACE)
target_compile_options(floatomic_warnings INTERFACE
  "$<$<NOT:${is_nvcc}>:${warnings}>"
  "$<${is_nvcc}:-Xcompiler=-Wall,-Wextra>"
  "$<$<AND:${is_nvcc},$<BOOL:${FLOATOMIC_WARNINGS_AS_ERRORS}>>:-Werror=all-warnings>")

# floatomic_use_kernels(TARGET [KOKKOS]) builds the target's sources with the GPU compiler, if any.
# The source may then test FLOATOMIC_HAS_KOKKOS.
function(floatomic_use_kernels target)
  get_target_property(sources ${target} SOURCES)
  set_source_files_properties(${sources} PROPERTIES LANGUAGE ${FLOATOMIC_LANGUAGE})
  target_link_libraries(${target} PRIVATE floatomic::core floatomic_warnings)
  if(TARGET floatomic::floatomic AND (FLOATOMIC_GPU OR "KOKKOS" IN_LIST ARGN))
    target_link_libraries(${target} PRIVATE floatomic::floatomic)
    target_compile_definitions(${target} PRIVATE FLOATOMIC_HAS_KOKKOS)
  elseif(FLOATOMIC_GPU STREQUAL "SYCL")
    target_compile_options(${target} PRIVATE -fsycl)
    # Split, so that a device compiles only the kernels that a run launches.
    target_link_options(${target} PUBLIC -fsycl -fsycl-device-code-split=per_kernel)
  endif()
endfunction()
