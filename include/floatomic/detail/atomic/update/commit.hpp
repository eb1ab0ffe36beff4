// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/plan/plan.hpp>
#include <floatomic/detail/atomic/update/cas_loop.hpp>
#include <floatomic/detail/atomic/update/integer_order.hpp>

#include <type_traits>

// The last step of an update: one read-modify-write of one word, as the plan has it for the cell's
// region. A fast way that does not apply to this value falls back on the CAS loop.
namespace floatomic::detail {

// Hands a number to the back end's function for the operation's instruction.
template <class Call, class T>
FLOATOMIC_FUNCTION T issue_instruction(T* cell, T value) {
  using P = typename Call::primitives;
  using S = typename Call::settings;
  constexpr instruction native = Call::operation::native;
  using number = native_number<native, T>;
  auto* const target = reinterpret_cast<number*>(cell);
  const auto operand = static_cast<number>(value);
  if constexpr (native == instruction::add) {
    return static_cast<T>(P::template add<S, Call::returns>(target, operand));
  } else if constexpr (is_bitwise<native>) {
    return static_cast<T>(P::template fetch_bits<S, native, Call::returns>(target, operand));
  } else {
    static_assert(is_extreme<native>);
    constexpr bool is_max = native == instruction::max;
    return static_cast<T>(P::template fetch_extreme<S, is_max, Call::returns>(target, operand));
  }
}

// Adding -0 keeps the neighbour's value, whatever it is, though a NaN may get another payload.
template <class Call, class Half>
FLOATOMIC_FUNCTION void add_packed(Half* cell, Half value) {
  using pair = half_pair<float_format<Half>::fraction_bits>;
  const std::uint32_t own = detail::to_word(value), neutral = float_format<Half>::sign;
  const pair both{detail::offset_in_word(cell) == 0 ? neutral << 16 | own : own << 16 | neutral};
  Call::primitives::template add<typename Call::settings, false>(
      reinterpret_cast<pair*>(detail::enclosing_word(cell)), both);
}

template <writing Writes, class Call, class T>
FLOATOMIC_FUNCTION T commit_by(T* cell, T value, [[maybe_unused]] word_of<T> seen) {
  using P = typename Call::primitives;
  using S = typename Call::settings;
  constexpr bool has_read = plan_of<Call, T>().reads != reading::never;
  if constexpr (Writes == writing::instruction) {
    return detail::issue_instruction<Call>(cell, value);
  } else if constexpr (Writes == writing::packed_add) {
    detail::add_packed<Call>(cell, value);
    return value;
  } else if constexpr (Writes == writing::cas_loop && has_read) {
    return detail::cas_loop_from<P, S>(cell, seen, change_by<Call, T>{value});
  } else if constexpr (Writes == writing::cas_loop && !plan_of<Call, T>().backs_off) {
    seen = detail::load_word<P, typename S::template with<relaxed>>(cell);
    // A CPU loses more by mispredicting whether the cell changes than it saves by not writing.
    using writes =
        std::conditional_t<std::is_void_v<typename P::lanes>, typename S::template with<direct>, S>;
    return detail::cas_loop_from<P, writes>(cell, seen, change_by<Call, T>{value});
  } else {
    if constexpr (Writes == writing::instruction_unless_tiny) {
      if (!tiny_sum<T>::is_tiny(value)) return detail::issue_instruction<Call>(cell, value);
    } else if constexpr (Writes == writing::integer_order) {
      // A NaN operand loses to any read, so after one it cannot get here.
      if (has_read || !detail::is_nan(value)) {
        const T old = detail::integer_order_step<P, S, Call::operation::is_max>(cell, value);
        if (!detail::survives_integer_order<Call::operation::is_max>(old)) return old;
      }
    }
    return detail::cas_loop<P, S>(cell, change_by<Call, T>{value});
  }
}

// Returns the old value. `seen` is the cell's word if the plan reads first, and else ignored.
template <class Call, class T>
FLOATOMIC_FUNCTION T commit(T* cell, T value, word_of<T> seen = {}) {
  constexpr update_plan chosen = plan_of<Call, T>();
  if constexpr (chosen.in_scratch != chosen.in_global) {
    if (!Call::primitives::is_global(cell)) {
      return detail::commit_by<chosen.in_scratch, Call>(cell, value, seen);
    }
  }
  return detail::commit_by<chosen.in_global, Call>(cell, value, seen);
}

// The same for a cell that is known to lie in global memory.
template <class Call>
struct commit_in_global {
  template <class Number>
  FLOATOMIC_FUNCTION Number operator()(Number* cell, Number value) const {
    return detail::commit_by<plan_of<Call, Number>().in_global, Call>(
        Call::primitives::in_global(cell), value, {});
  }
};

}  // namespace floatomic::detail
