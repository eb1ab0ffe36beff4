// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/update.hpp>

#include <cstdint>
#include <type_traits>

// The sender that goes straight to the array.
//
// A row is a few cells of an array, a fixed stride apart, with a value to add to each. Lanes fold a
// row once, and not once for each cell. If the cells are neighbours, the row is added as a struct
// would be, by vectors or transposed.
namespace floatomic::detail {

inline constexpr int widest_row = members_in_part;

// Some AMD GPUs may use their float add and integer min and max only on coarse-grained memory
// (kokkos/memory_grain.hpp). A scatter target takes a View of any space that its kernel can reach,
// so it learns the grain only when the program runs. It updates under these settings if that turns
// out coarse. They are S itself wherever the promise would change no instruction.
template <class S, class Promised = typename S::template with<coarse_grained>>
using if_coarse = std::conditional_t<
    !S::template has<any_memory> &&
        can_issue<update_call<max_op, Promised, false>, instruction::max, int, region::global> !=
            can_issue<update_call<max_op, S, false>, instruction::max, int, region::global>,
    Promised, S>;

// Calls `use(settings)` with those that suit the memory.
template <class S, class Use>
FLOATOMIC_INLINED void by_grain([[maybe_unused]] bool is_coarse, Use use) {
  if constexpr (!std::is_same_v<if_coarse<S>, S>) {
    if (is_coarse) return use(if_coarse<S>{});
  }
  use(S{});
}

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

// A row of several floats or doubles.
template <class S, class T, int Count>
FLOATOMIC_OUT_OF_LINE FLOATOMIC_FUNCTION void add_row(T* first, std::int64_t stride,
                                                      pack<T, Count> values) {
  using Call = update_call<add_op, typename S::template with<per_member>, false>;
  if constexpr (plan_of<Call, T>().has_global_add) {
    const auto short_stride = static_cast<std::uint32_t>(stride);
    if (!Call::primitives::is_global(first) || short_stride != stride) {
      detail::update_each<add_op, typename S::template with<direct>>(first, stride, values);
    } else {
      detail::add_row_in_global<Call>(first, short_stride, values);
    }
  } else {
    detail::fold_and_add_row<S>(first, stride, values);
  }
}

}  // namespace floatomic::detail
