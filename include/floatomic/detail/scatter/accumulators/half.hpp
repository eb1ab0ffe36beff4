// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/accumulators/value.hpp>

#include <cstdint>

// The accumulator for a sum of halves. value.hpp explains the members.
//
// Problem. A half has 11 digits, so adding ones to it stops at 2048.
//
// Idea. Sum in floats, and round once when finishing. Only where updates must land in the View at
// once do they go to the halves themselves.
//
// Cost. Four bytes for each cell, and two passes over them.
namespace floatomic::detail {

template <class T, class S, class Library>
struct half_accumulator : value_accumulator<add_op, float, S, Library> {
  using in_floats = value_accumulator<add_op, float, S, Library>;
  using value_type = T;

  value_accumulator<add_op, T, S, Library> halves;  // Its data is null if there are floats.

  static half_accumulator over(float* words, std::int64_t cells, bool is_coarse) {
    return {in_floats::over(words, cells, is_coarse), {}};
  }

  template <class By>
  FLOATOMIC_INLINED void add_plainly(std::int64_t offset, const T& x) const {
    if (halves.data != nullptr) return halves.template add_plainly<By>(offset, x);
    in_floats::template add_plainly<By>(offset, detail::widened(x));
  }

  template <class By>
  FLOATOMIC_INLINED void add(std::int64_t offset, const T& x, sending how) const {
    if (halves.data != nullptr) return halves.template add<By>(offset, x, {});
    in_floats::template add<By>(offset, detail::widened(x), how);
  }

  template <class By>
  FLOATOMIC_INLINED void add_privately(typename in_floats::private_cell& cell, const T& x) const {
    in_floats::template add_privately<By>(cell, detail::widened(x));
  }

  static FLOATOMIC_FUNCTION void finish(T* cell, float sum, bool /*is_alone*/) {
    detail::transform<for_finishing<S>>(cell, [sum](T& half) {
      half =
          detail::narrowed<T>(detail::float_add<S::keeps_subnormals>(detail::widened(half), sum));
      return true;
    });
  }
};

}  // namespace floatomic::detail
