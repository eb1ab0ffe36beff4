// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/enrol.hpp"

#if defined(__NVCC__) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
// Many codes bring their own, which must neither clash with the library nor be called by it.
__device__ double atomicAdd(double* /*cell*/, double /*value*/) { return 0; }
#endif

void core::enrol_scalars() {
  const type_facts single{"float", binary32};
  enrol<float>(single);
  enrol<float, fa::propagate_nan, fa::keep_subnormals>(single, "strict");
  enrol<float, fa::direct, fa::system_scope>(single, "direct_system");
  enrol<float, fa::seq_cst, fa::propagate_nan>(single, "seq_cst");
  enrol_once<float, fa::block_scope, fa::coarse_grained>(single, "block_coarse");
  enrol_once<float, fa::thread_scope>(single, "thread");

  const type_facts twice{"double", binary64};
  enrol<double>(twice);
  enrol<double, fa::propagate_nan, fa::keep_subnormals>(twice, "strict");
  enrol<double, fa::acq_rel, fa::block_scope>(twice, "acq_rel_block");
  enrol_once<double, fa::system_scope, fa::coarse_grained>(twice, "system_coarse");
}
