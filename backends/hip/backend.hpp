// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/primitives.hpp>

namespace floatomic::backend {

/// AMD's builtins.
struct hip : detail::option<detail::axis::backend> {
  static constexpr const char* name = "hip";
};

}  // namespace floatomic::backend
