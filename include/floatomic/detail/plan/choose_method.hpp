// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/plan/active_backend.hpp>
#include <floatomic/detail/plan/requirements.hpp>
#include <floatomic/method.hpp>

#include <type_traits>

namespace floatomic::detail {

// The one place that picks a method. A fast path is taken only where it keeps the meaning.
template <class P, class Op, class T, class S, bool Returns, space Space = space::global>
FLOATOMIC_FUNCTION constexpr method choose_method() {
  method chosen{};
  if constexpr (update_misuse<Op, T, S, Returns> != misuse::none) {
    return chosen;
  } else if constexpr (!std::is_void_v<typename Op::template substitute<T>>) {
    return choose_method<P, typename Op::template substitute<T>, T, S, Returns, Space>();
  } else if constexpr (S::in_thread) {
    chosen.uses = technique::plain;
  } else if constexpr (updates_per_member<Op, T, S, Returns>) {
    chosen = choose_method<P, Op, member_of<T>, S, Returns, Space>();
    chosen.per_member = true;
    if (Op::native == instruction::add && !S::keeps_subnormals &&
        P::template adds<pack<member_of<T>, 2>, S, Space, Returns>) {
      chosen.uses = technique::vector_add;
    }
  } else if constexpr (sizeof(T) <= P::widest_word) {
    chosen.uses = technique::cas_loop;
    chosen.reads_first = S::adapts && Op::selects;
    chosen.folds_lanes = S::adapts && !std::is_void_v<typename P::lanes> && Op::template folds<T>;
    if (Op::native == instruction::add && is_scalar<T> && P::template adds<T, S, Space, Returns>) {
      chosen.uses = technique::native_add;
    }
    // Under propagate_nan an integer min would erase the NaN that a racing max had stored.
    if (Op::selects && is_float_or_double<T> && !S::propagates_nan &&
        P::template orders_integers<S, Space>) {
      chosen.uses = technique::integer_order;
    }
  }
  return chosen;
}

template <class T, class S>
FLOATOMIC_FUNCTION constexpr method describe(operation call) {
  using P = active_primitives<S>;
  if (std::is_integral_v<T>) return {};
  switch (call) {
    case operation::add: return choose_method<P, add_op, T, S, false>();
    case operation::sub: return choose_method<P, sub_op, T, S, false>();
    case operation::min: return choose_method<P, min_op, T, S, false>();
    case operation::max: return choose_method<P, max_op, T, S, false>();
    case operation::fetch_add: return choose_method<P, add_op, T, S, true>();
    case operation::fetch_sub: return choose_method<P, sub_op, T, S, true>();
    case operation::fetch_min: return choose_method<P, min_op, T, S, true>();
    default: return choose_method<P, max_op, T, S, true>();
  }
}

}  // namespace floatomic::detail
