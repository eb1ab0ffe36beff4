// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/primitives.hpp>

namespace floatomic::backend {

/// Changes a cell only by compare-and-swap, on any processor. It still reads first, folds lanes and
/// backs off as the processor's own back end does; `direct` turns off the first two.
struct cas : detail::option<detail::axis::backend> {
  static constexpr const char* name = "cas";
};

}  // namespace floatomic::backend

namespace floatomic::detail {

template <class Native>
struct cas_primitives : Native {
  template <class Word>
  static constexpr bool swaps = false;
  template <instruction I, class Number, class S, region Region, bool Returns>
  static constexpr bool has_native = false;
};

template <class Native>
struct primitives_of<backend::cas, Native> {
  using type = cas_primitives<Native>;
};

}  // namespace floatomic::detail
