// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#if defined(__HIP__)
#include <hip/hip_runtime.h>

// __syncthreads in HIP 5.2's headers calls this, which ROCm 6's device libraries no longer hold.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" __device__ inline void __atomic_work_item_fence(__cl_mem_fence_flags /*flags*/,
                                                           __memory_order /*order*/,
                                                           __memory_scope scope) {
  if (scope == __memory_scope_all_svm_devices) {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
  } else if (scope == __memory_scope_device) {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
  } else {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  }
}
#endif
