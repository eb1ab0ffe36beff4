// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/plan/plan.hpp>
#include <floatomic/method.hpp>

#include <type_traits>

// A plan in the public terms of `method_of`.
namespace floatomic::detail {

FLOATOMIC_FUNCTION constexpr technique technique_of(writing writes) {
  switch (writes) {
    case writing::cas_loop: return technique::cas_loop;
    case writing::integer_order: return technique::integer_order;
    case writing::vector_add: return technique::vector_add;
    default: return technique::native_add;  // The only instruction that floats are given to.
  }
}

template <class Op, bool Returns, class S, class T>
FLOATOMIC_FUNCTION constexpr method reported_method() {
  constexpr update_plan chosen = plan_of<call_for<Op, S, Returns, T>, T>();
  if (std::is_integral_v<T> || chosen.takes == strategy::refused ||
      chosen.takes == strategy::too_wide) {
    return {technique::unavailable, false, false, false};
  }
  if (chosen.takes == strategy::plain) return {technique::plain, false, false, false};
  return {detail::technique_of(chosen.in_global), chosen.takes != strategy::one_word,
          chosen.reads != reading::never, chosen.folds != folding::never};
}

template <class S, class T>
FLOATOMIC_FUNCTION constexpr method reported_method(operation asked) {
  switch (asked) {
    case operation::add: return reported_method<add_op, false, S, T>();
    case operation::sub: return reported_method<sub_op, false, S, T>();
    case operation::min: return reported_method<min_op, false, S, T>();
    case operation::max: return reported_method<max_op, false, S, T>();
    case operation::fetch_add: return reported_method<add_op, true, S, T>();
    case operation::fetch_sub: return reported_method<sub_op, true, S, T>();
    case operation::fetch_min: return reported_method<min_op, true, S, T>();
    default: return reported_method<max_op, true, S, T>();
  }
}

}  // namespace floatomic::detail
