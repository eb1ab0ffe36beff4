// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/config.hpp>
#include <floatomic/detail/base/primitives.hpp>

namespace floatomic::detail {

template <class Native>
struct primitives_of<backend::automatic, Native> {
  using type = Native;
};

// The primitives that serve these settings in this compiler pass. For function bodies only.
template <class S>
using active_primitives =
    typename primitives_of<typename S::template choice<axis::backend, default_backend>,
                           native_primitives>::type;

}  // namespace floatomic::detail
