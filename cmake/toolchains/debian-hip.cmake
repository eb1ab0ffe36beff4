# Clang 19 with Debian's HIP headers and runtime. An installation of ROCm needs no toolchain file.
# Debian's device libraries lack the newer GPUs, so HIP_DEVICE_LIB_PATH in the environment must
# name the amdgcn/bitcode folder of ROCm 6.4's.
set(CMAKE_HIP_COMPILER clang++-19)
set(CMAKE_HIP_COMPILER_ROCM_ROOT "${CMAKE_CURRENT_LIST_DIR}/debian-rocm")
set(CMAKE_HIP_FLAGS_INIT "--rocm-path=/usr --rocm-device-lib-path=$ENV{HIP_DEVICE_LIB_PATH} \
-include \"${CMAKE_HIP_COMPILER_ROCM_ROOT}/work_item_fence.hpp\"")
