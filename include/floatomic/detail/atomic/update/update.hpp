// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/per_member.hpp>

#include <type_traits>

namespace floatomic::detail {

// The number that a T is, or is made of.
template <class T>
FLOATOMIC_FUNCTION auto* first_number(T* cell) {
  if constexpr (is_number<T>) {
    return cell;
  } else {
    return reinterpret_cast<member_of<T>*>(cell);
  }
}

// For the rare address at which the planned instruction is not atomic: a CAS loop for each number.
template <class Call, class T>
FLOATOMIC_FUNCTION T update_by_loops(T* cell, T value) {
  if constexpr (is_number<T>) {
    return detail::cas_loop<typename Call::primitives, typename Call::settings>(
        cell, change_by<Call, T>{value});
  } else {
    detail::change_members(value, [cell](member_of<T>& member, int i) {
      member = detail::update_by_loops<Call>(detail::first_number(cell) + i, member);
    });
    return value;
  }
}

// Carries out the strategy that the plan names.
template <class Call, class T>
FLOATOMIC_FUNCTION T follow_plan(T* cell, T value) {
  using P = typename Call::primitives;
  constexpr strategy takes = plan_of<Call, T>().takes;
  if constexpr (plan_of<Call, T>().needs_extreme) {
    // Asked here, beside is_on_stack, the question shares its instructions and so costs nothing.
    if (!P::has_extreme_at(detail::first_number(cell)) && !P::is_on_stack(cell)) {
      return detail::update_by_loops<Call>(cell, value);
    }
  }
  if constexpr (takes != strategy::plain) {
    // This comes before folding: the stack variables of different lanes share one address.
    if (!P::is_on_stack(cell)) {
      if constexpr (takes == strategy::one_word || takes == strategy::too_wide) {
        detail::require_one_word<P>(cell);
        if constexpr (takes == strategy::one_word)
          return detail::update_one_word<Call>(cell, value);
      } else if constexpr (takes == strategy::in_parts) {
        return detail::update_in_parts<Call>(cell, value);
      } else {
        return detail::update_per_member<Call>(cell, value);
      }
    }
  }
  return detail::change_plainly(cell, change_by<Call, T>{value});
}

// Stencils have dozens of adds in a row, so this is not inlined. It returns only what is wanted.
template <class Call, class T>
FLOATOMIC_OUT_OF_LINE FLOATOMIC_FUNCTION auto add_anywhere(T* cell, T value) {
  if (!Call::primitives::is_global(cell)) {
    value = detail::follow_plan<Call>(cell, value);
  } else if constexpr (is_number<T>) {
    value = detail::add_in_global<Call>(cell, value);
  } else {
    detail::copy_bytes(value,
                       detail::add_row_in_global<Call>(detail::first_number(cell),
                                                       detail::from_bytes<members_of<T>>(value)));
  }
  if constexpr (Call::returns) return value;
}

// Applies Op to a cell atomically. Gives the old value, which means something only if Returns. The
// caller has checked can_update.
template <class Op, bool Returns, class S, class T>
FLOATOMIC_FUNCTION T update(T* cell, T value) {
  using Call = call_for<Op, S, Returns, T>;
  constexpr update_plan chosen = plan_of<Call, T>();
  static_assert(chosen.takes != strategy::refused,
                "floatomic: an update that can_update would refuse");
  if constexpr (!std::is_same_v<typename Call::operation, Op>)
    value = Op::substitute_operand(value);

  // A wide struct would have to be passed through memory.
  if constexpr (!chosen.has_global_add || chosen.takes == strategy::in_parts) {
    return detail::follow_plan<Call>(cell, value);
  } else if constexpr (Returns) {
    return detail::add_anywhere<Call>(cell, value);
  } else {
    if constexpr (is_number<T>) {
      using P = typename Call::primitives;
      if (!P::is_worth_a_look() && P::is_global(cell)) return commit_in_global<Call>{}(cell, value);
    }
    detail::add_anywhere<Call>(cell, value);
    return value;
  }
}

}  // namespace floatomic::detail
