# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# Which method the header picks for each kind of device. Clang compiles apply.cl to LLVM IR, where
# inline PTX and the calls to OpenCL's atomics can be read. No device is needed.
find_program(FLOATOMIC_OPENCL_CLANG NAMES clang-21 clang-20 clang-19)
if(NOT FLOATOMIC_OPENCL_CLANG)
  message(STATUS "floatomic: no OpenCL method checks: they need clang-19 or later")
  return()
endif()

function(floatomic_check_opencl name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FLAGS;PRESENT;ABSENT")
  set(command "${FLOATOMIC_OPENCL_CLANG}" -cl-std=CL1.2 -O1 -Wall -Wextra -Werror -S -emit-llvm -o -
              ${arg_FLAGS} "-I${FLOATOMIC_GENERATED_INCLUDE_DIR}" -include floatomic/opencl.h
              -include floatomic/opencl.h "${CMAKE_CURRENT_SOURCE_DIR}/apply.cl")
  add_test(NAME opencl.method.${name}
           COMMAND "${CMAKE_COMMAND}" "-DCOMMAND=${command}" "-DPRESENT=${arg_PRESENT}"
                   "-DABSENT=${arg_ABSENT}" -P "${CMAKE_CURRENT_SOURCE_DIR}/check_output.cmake")
endfunction()

set(nvidia --target=nvptx64-nvidia-nvcl -Xclang
           -cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics)
set(amd --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib)
set(spir --target=spir64)  # From OpenCL C 2.0 on, it has cl_ext_float_atomics.

# In mangled names, AS1 is global memory and AS3 is local.
set(ptx_f32 "atom.global.add.f32" "atom.shared.add.f32")
set(ptx_f64 "atom.global.add.f64" "atom.shared.add.f64")
foreach(space IN ITEMS 1 3)
  set(integer32_${space} "atomic_maxPU3AS${space}Vi" "atomic_minPU3AS${space}Vj")
  set(integer64_${space} "atom_maxPU3AS${space}Vl" "atom_minPU3AS${space}Vm")
  set(integer_${space} ${integer32_${space}} ${integer64_${space}})
  # Each explicit call must be relaxed (0), with the scope of the device (2) or work-group (1).
  # Its pointer is generic, so the scope is all that tells the two kinds of memory apart.
  set(scope 2)
  if(space EQUAL 3)
    set(scope 1)
  endif()
  set(on "_explicitPU3AS.VU7_Atomic")
  set(relaxed "[^\n]*i32 noundef 0, i32 noundef ${scope}\\)")
  set(explicit32_${space} "load${on}j${relaxed}" "compare_exchange_strong${on}j${relaxed}"
                          "fetch_max${on}i${relaxed}" "fetch_min${on}j${relaxed}")
  set(explicit64_${space} "load${on}m${relaxed}" "compare_exchange_strong${on}m${relaxed}"
                          "fetch_max${on}l${relaxed}" "fetch_min${on}m${relaxed}")
  set(extension_${space} "fetch_add_explicitPU3AS${space}VU7_Atomicf"
                         "fetch_add_explicitPU3AS${space}VU7_Atomicd")
endforeach()
set(integer ${integer_1} ${integer_3})
set(explicit32 ${explicit32_1} ${explicit32_3})
set(explicit64 ${explicit64_1} ${explicit64_3})
set(device_scope "[^\n]*i32 noundef 2\\)")
set(explicit_min_max "fetch_m(in|ax)_explicit")
set(extension ${extension_1} ${extension_3})

floatomic_check_opencl(nvidia FLAGS ${nvidia} -march=sm_90 PRESENT ${ptx_f32} ${ptx_f64} ${integer})
floatomic_check_opencl(nvidia_before_sm60
                       FLAGS ${nvidia} -march=sm_90 -DFLOATOMIC_OPENCL_BEFORE_SM60
                       PRESENT ${ptx_f32} ABSENT ${ptx_f64})
floatomic_check_opencl(nvidia_sm50
                       FLAGS ${nvidia} -march=sm_50 PRESENT ${ptx_f32} ABSENT ${ptx_f64})
floatomic_check_opencl(nvidia_forced_cas FLAGS ${nvidia} -march=sm_90 -DFLOATOMIC_OPENCL_FORCE_CAS
                       PRESENT cmpxchg ABSENT ${ptx_f32} ${ptx_f64} ${integer})
floatomic_check_opencl(nvidia_version_2 FLAGS ${nvidia} -march=sm_90 -cl-std=CL2.0
                       PRESENT ${integer} ABSENT _explicit)
floatomic_check_opencl(amd FLAGS ${amd} PRESENT ${integer_3} ABSENT ${integer_1})
floatomic_check_opencl(amd_with_extension
                       FLAGS ${amd} -cl-std=CL2.0 -Dcl_ext_float_atomics
                             -D__opencl_c_ext_fp32_global_atomic_add
                             -D__opencl_c_ext_fp32_local_atomic_add
                       PRESENT "fetch_add_explicitPU3AS3" ${explicit32_3}
                       ABSENT "${explicit_min_max}${device_scope}" ${extension_1} ${integer_1})
floatomic_check_opencl(no_extension FLAGS ${spir} PRESENT ${integer} ABSENT ${extension})
floatomic_check_opencl(extension FLAGS ${spir} -cl-std=CL3.0
                       PRESENT ${extension} ${explicit32} ${explicit64}
                       ABSENT "${explicit_min_max}PU3AS.VU7_Atomic[fd]" cmpxchg ${integer})
floatomic_check_opencl(version_2 FLAGS ${spir} -cl-std=CL2.0
                       PRESENT ${explicit32} ${explicit64} ABSENT cmpxchg ${integer})
floatomic_check_opencl(no_device_scope FLAGS ${spir} -cl-std=CL3.0
                                             -D__undef___opencl_c_atomic_scope_device
                       PRESENT ${integer_1} ${explicit32_3} ${explicit64_3}
                       ABSENT "_explicit${device_scope}")
floatomic_check_opencl(version_3_no_extended_atomics
                       FLAGS ${spir} -cl-std=CL3.0 -Xclang -cl-ext=-cl_khr_int64_extended_atomics
                       PRESENT ${explicit32} atom_cmpxchg ABSENT "_Atomic[lmd]")
floatomic_check_opencl(extension_forced_cas FLAGS ${spir} -cl-std=CL3.0 -DFLOATOMIC_OPENCL_FORCE_CAS
                       PRESENT compare_exchange ABSENT ${extension} ${integer} ${explicit_min_max})
floatomic_check_opencl(no_extended_atomics
                       FLAGS ${spir} -Xclang -cl-ext=-cl_khr_int64_extended_atomics
                       PRESENT ${integer32_1} ${integer32_3} ABSENT ${integer64_1} ${integer64_3})
floatomic_check_opencl(leaves_no_macros
                       FLAGS ${spir} -cl-std=CL3.0 -E -dM -Wno-unused-command-line-argument
                       PRESENT FLOATOMIC_OPENCL_H ABSENT "#define FLOATOMIC_([^O]|O[^P])[A-Za-z_]*")
