// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// With structs.cpp, a subject for each instruction that differs among NVIDIA's architectures.

#include "core/enrol.hpp"
#include "harness/halves.hpp"

#if defined(__NVCC__) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
// A user's own fallback. Calling it would lose every add.
__device__ double atomicAdd(double* /*cell*/, double /*value*/) { return 0; }
#endif

void core::enrol_scalars() {
  enrol_once<float>({"float", binary32});
  enrol_once<double>({"double", binary64});
  enrol_on<double, fa::backend::cuda, fa::acq_rel, fa::system_scope>({"double", binary64},
                                                                     "system");
}

void core::enrol_halves() { enrol_once<half_type>({"half", binary16}); }
