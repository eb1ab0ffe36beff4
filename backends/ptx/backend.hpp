// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/backends/cuda/backend.hpp>
#include <floatomic/backends/ptx/instructions.hpp>

namespace floatomic::backend {

/// Inline PTX, with the hardware's own memory orders.
struct ptx : detail::option<detail::axis::backend> {
  static constexpr const char* name = "ptx";
};

}  // namespace floatomic::backend

#if defined(FLOATOMIC_PASS_NVIDIA)
namespace floatomic::detail {

#if __CUDA_ARCH__ >= 700
using native_primitives = ptx_primitives;
#else
// Without memory orders, PTX offers nothing over the intrinsics.
using native_primitives = cuda_primitives;
#endif

template <class Native>
struct primitives_of<backend::ptx, Native> {
  using type = Native;
};

}  // namespace floatomic::detail
#endif
