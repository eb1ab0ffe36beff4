// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/value_kind.hpp>
#include <floatomic/detail/base/instruction.hpp>

namespace floatomic::detail {

// What an operation says about itself, with the answers of one that allows no short cut. The plan
// and the scatters know nothing else about it. S is the call's settings.
//
// Required:
//   kind kind_of<T>                  how it combines two Ts
//   bool apply<S>(T& cell, T value)  combines into `cell`; false if there was nothing to change
//   Number neutral<S, Number>()      the float or integer that changes no cell, if a scatter has it
struct basic_operation {
  // Whether the result is always one of the two operands, and a cell only ever improves. A value
  // that loses to a read of the cell then needs no write, however old that read is.
  static constexpr bool selects = false;

  // Whether operands may be combined with each other first, and then with the cell.
  template <class T>
  static constexpr bool folds = false;

  // Whether neutral<Op, S, T>() may be used, given that the kind is built in.
  template <class T>
  static constexpr bool trusts_neutral = true;

  // Whether floats lack it. This only words the message for a misuse.
  static constexpr bool is_for_integers = false;

  // The instruction that performs it on one number.
  static constexpr instruction native = instruction::none;

  // Another operation that gives the same result from `substitute_operand(value)`, or void.
  template <class T>
  using substitute = void;
};

template <class Op, class S, class T>
FLOATOMIC_FUNCTION bool apply_to_members(T& cell, const T& value) {
  const auto values = detail::from_bytes<members_of<T>>(value);
  bool changed = false;
  detail::change_members(cell, [&](member_of<T>& member, int i) {
    changed |= Op::template apply<S>(member, values.at[i]);
  });
  return changed;
}

// What the operation would leave in a cell.
template <class Op, class S, class T>
FLOATOMIC_FUNCTION T combined(T cell, const T& value) {
  Op::template apply<S>(cell, value);
  return cell;
}

}  // namespace floatomic::detail
