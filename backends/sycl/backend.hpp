// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/backends/sycl/primitives.hpp>

namespace floatomic::backend {

/// SYCL's atomic_ref, with lane folding on sub-groups.
struct sycl : detail::option<detail::axis::backend> {
  static constexpr const char* name = "sycl";
};

}  // namespace floatomic::backend

#if defined(FLOATOMIC_PASS_SYCL)
namespace floatomic::detail {

using native_primitives = sycl_primitives;

template <class Native>
struct primitives_of<backend::sycl, Native> {
  using type = sycl_primitives;
};

}  // namespace floatomic::detail
#endif
