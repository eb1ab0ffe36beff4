// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/update.hpp>

#include <cstdint>

// A row is a few cells of an array, a fixed stride apart, with a value to add to each. Lanes fold a
// row once, and not once for each cell. If the cells are neighbours, the row is added as a struct
// would be, by vectors or transposed. A row of one cell is an ordinary update, of any operation.
namespace floatomic::detail {

template <class Op, class S, class T, int Count>
FLOATOMIC_FUNCTION void update_each(T* first, std::int64_t stride, const pack<T, Count>& values) {
  for (int i = 0; i < Count; ++i) detail::update<Op, false, S>(first + i * stride, values.at[i]);
}

// For back ends that have no short way for global memory.
template <class S, class T, int Count>
FLOATOMIC_FUNCTION void fold_and_add_row(T* first, std::int64_t stride, pack<T, Count> values) {
  using Call = update_call<add_op, S, false>;
  constexpr update_plan chosen = plan_of<Call, T>();
  if constexpr (chosen.in_global != writing::cas_loop) {
    if (stride == 1) {
      detail::update<add_op, false, typename S::template with<per_member>>(
          reinterpret_cast<pack<T, Count>*>(first), values);
      return;
    }
  }
  if constexpr (chosen.folds == folding::never) {
    detail::update_each<add_op, S>(first, stride, values);
  } else {
    const auto short_stride = static_cast<std::uint32_t>(stride);
    const bool can_fold = short_stride == stride && !Call::primitives::is_on_stack(first);
    const fold_for<Call, pack<T, Count>, chosen.folds> fold(first, values, can_fold, short_stride);
    if (fold.leads())
      detail::update_each<add_op, typename S::template with<direct>>(first, stride, fold.total());
    fold.old_value(values);
  }
}

// Makes no call, for callers that are out of line themselves: each level of calls costs registers.
template <class Op, class S, class T, int Count>
FLOATOMIC_FUNCTION void update_row_in_line(T* first, [[maybe_unused]] std::int64_t stride,
                                           const pack<T, Count>& values) {
  static_assert(Count == 1 || std::is_same_v<Op, add_op>);
  if constexpr (std::is_same_v<Op, add_op> && is_float_or_double<T>) {
    using Call = update_call<add_op, typename S::template with<per_member>, false>;
    if constexpr (plan_of<Call, T>().has_global_add) {
      const auto short_stride = static_cast<std::uint32_t>(stride);
      if (!Call::primitives::is_global(first) || short_stride != stride) {
        detail::update_each<Op, typename S::template with<direct>>(first, stride, values);
      } else if constexpr (Count == 1) {
        detail::add_in_global<Call>(first, values.at[0]);
      } else {
        detail::add_row_in_global<Call>(first, short_stride, values);
      }
    } else if constexpr (Count == 1) {
      detail::update<Op, false, S>(first, values.at[0]);
    } else {
      detail::fold_and_add_row<S>(first, stride, values);
    }
  } else {
    detail::update<Op, false, S>(first, values.at[0]);
  }
}

template <class S, class T, int Count>
FLOATOMIC_OUT_OF_LINE FLOATOMIC_FUNCTION void add_row(T* first, std::int64_t stride,
                                                      pack<T, Count> values) {
  detail::update_row_in_line<add_op, S>(first, stride, values);
}

}  // namespace floatomic::detail
