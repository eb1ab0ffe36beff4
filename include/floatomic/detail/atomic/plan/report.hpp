// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/plan/plan.hpp>
#include <floatomic/method.hpp>

#include <type_traits>

// A plan in the public terms of `method_of` and `is_supported`.
namespace floatomic::detail {

FLOATOMIC_FUNCTION constexpr technique technique_of(writing writes, instruction native) {
  switch (writes) {
    case writing::cas_loop: return technique::cas_loop;
    case writing::integer_order: return technique::integer_order;
    case writing::vector_add: return technique::vector_add;
    default: return native == instruction::add ? technique::native_add : technique::native;
  }
}

FLOATOMIC_FUNCTION constexpr method bare_method(technique uses) {
  return {uses, false, false, false};
}

template <class Op, bool Returns, class S, class Value>
FLOATOMIC_FUNCTION constexpr method reported_method() {
  using T = updated_as<Op, Value>;
  using Call = call_for<Op, S, Returns, T>;
  constexpr update_plan chosen = plan_of<Call, T>();
  if (chosen.takes == strategy::refused || chosen.takes == strategy::too_wide) {
    return detail::bare_method(technique::unavailable);
  }
  if (chosen.takes == strategy::plain) return detail::bare_method(technique::plain);
  return {detail::technique_of(chosen.in_global, Call::operation::native),
          chosen.takes != strategy::one_word, chosen.reads != reading::never,
          chosen.folds != folding::never};
}

// Two questions about a call on a T. The first is for the processor of this pass.
template <class S, class T>
struct which_method {
  template <class Op, bool Returns>
  static FLOATOMIC_FUNCTION constexpr method of_update() {
    return reported_method<Op, Returns, S, T>();
  }

  template <bool Compares>
  static FLOATOMIC_FUNCTION constexpr method of_exchange() {
    using P = active_primitives<S>;
    constexpr bool fits = S::in_thread || moves_per_member<T, S> || fits_one_word<P, T>;
    if constexpr (exchange_misuse<T, S, Compares> != misuse::none || !fits) {
      return detail::bare_method(technique::unavailable);
    } else if constexpr (S::in_thread) {
      return detail::bare_method(technique::plain);
    } else if constexpr (moves_per_member<T, S>) {
      return {which_method<S, member_of<T>>::template of_exchange<false>().uses, true, false,
              false};
    } else {
      constexpr bool is_native =
          Compares ? sizeof(T) >= P::narrowest_word : swaps_natively<P, S, T>;
      return detail::bare_method(is_native ? technique::native : technique::cas_loop);
    }
  }
};

// The second has the same answer in every pass.
template <class S, class T>
struct whether_supported {
  template <class Op, bool Returns>
  static FLOATOMIC_FUNCTION constexpr bool of_update() {
    return update_misuse<Op, updated_as<Op, T>, S, Returns> == misuse::none;
  }

  template <bool Compares>
  static FLOATOMIC_FUNCTION constexpr bool of_exchange() {
    return exchange_misuse<T, S, Compares> == misuse::none;
  }
};

template <class Question>
FLOATOMIC_FUNCTION constexpr auto answer(operation asked) {
  switch (asked) {
    case operation::add: return Question::template of_update<add_op, false>();
    case operation::sub: return Question::template of_update<sub_op, false>();
    case operation::min: return Question::template of_update<min_op, false>();
    case operation::max: return Question::template of_update<max_op, false>();
    case operation::mul: return Question::template of_update<mul_op, false>();
    case operation::div: return Question::template of_update<div_op, false>();
    case operation::mod: return Question::template of_update<mod_op, false>();
    case operation::bit_and: return Question::template of_update<and_op, false>();
    case operation::bit_or: return Question::template of_update<or_op, false>();
    case operation::bit_xor: return Question::template of_update<xor_op, false>();
    case operation::nand: return Question::template of_update<nand_op, false>();
    case operation::lshift: return Question::template of_update<lshift_op, false>();
    case operation::rshift: return Question::template of_update<rshift_op, false>();
    case operation::fetch_add: return Question::template of_update<add_op, true>();
    case operation::fetch_sub: return Question::template of_update<sub_op, true>();
    case operation::fetch_min: return Question::template of_update<min_op, true>();
    case operation::fetch_max: return Question::template of_update<max_op, true>();
    case operation::fetch_mul: return Question::template of_update<mul_op, true>();
    case operation::fetch_div: return Question::template of_update<div_op, true>();
    case operation::fetch_mod: return Question::template of_update<mod_op, true>();
    case operation::fetch_and: return Question::template of_update<and_op, true>();
    case operation::fetch_or: return Question::template of_update<or_op, true>();
    case operation::fetch_xor: return Question::template of_update<xor_op, true>();
    case operation::fetch_nand: return Question::template of_update<nand_op, true>();
    case operation::fetch_lshift: return Question::template of_update<lshift_op, true>();
    case operation::fetch_rshift: return Question::template of_update<rshift_op, true>();
    case operation::exchange: return Question::template of_exchange<false>();
    default: return Question::template of_exchange<true>();
  }
}

}  // namespace floatomic::detail
