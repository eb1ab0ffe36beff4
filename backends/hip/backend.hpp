// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/backends/cuda/backend.hpp>
#include <floatomic/backends/hip/primitives.hpp>

namespace floatomic::backend {

/// AMD's builtins, or CUDA's intrinsics on HIP's NVIDIA platform.
struct hip : detail::option<detail::axis::backend> {
  static constexpr const char* name = "hip";
};

}  // namespace floatomic::backend

namespace floatomic::detail {

#if defined(FLOATOMIC_PASS_AMD)
using native_primitives = hip_primitives;

template <class Native>
struct primitives_of<backend::hip, Native> {
  using type = hip_primitives;
};
#elif defined(FLOATOMIC_PASS_NVIDIA) && defined(__HIP_PLATFORM_NVIDIA__)
template <class Native>
struct primitives_of<backend::hip, Native> {
  using type = cuda_primitives;
};
#endif

}  // namespace floatomic::detail
