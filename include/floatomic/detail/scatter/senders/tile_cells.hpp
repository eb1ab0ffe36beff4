// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/direct.hpp>

#include <cstdint>
#include <type_traits>

// The cells of a tile (tile.hpp). Zeros are a blank cell. A tile's *scale* is 0 until its first
// updates set it. Each kind of cell has:
//   static uint32_t scale_for(x)   for a tile whose first update is x. It may still be 0.
//   void take(x, scale, leave)     calls leave(rest) if there is more to do, as at scale 0
//   void settle(rest, scale, cell)   does that
//   void drain(scale, cell)
namespace floatomic::detail {

// Among the lanes that are here, if those have an instruction for it.
template <class P>
FLOATOMIC_INLINED std::uint32_t greatest_here(std::uint32_t own) {
  if constexpr (P::lanes::reduces) {
    return P::lanes::greatest(P::lanes::active(), own);
  } else {
    return own;
  }
}

FLOATOMIC_INLINED bool is_half_full(std::uint32_t signed_word) {
  return static_cast<std::int32_t>(signed_word + (1U << 30)) < 0;
}

// Even adding -0 would change the bits of a NaN, and a gap in the array is not ours at all.
template <class Op, class S, class Number>
FLOATOMIC_INLINED void pass_on(Number* cell, Number x) {
  if (!detail::is_neutral<Op, S>(x)) detail::send_directly<Op, S>(cell, x);
}

// A sum of floats or doubles, as a long integer.
//
// Problem. Scratch memory adds 32-bit integers in one instruction, and floats only by a CAS loop,
// which starts again whenever two lanes meet on a cell.
//
// Idea. The block's first terms fix a window of exponents. A term within it is an exact integer of
// two or three words, which are added from the lowest up, each with the carry of the one before.
// Any other term goes to the array, so a wrong window costs only time.
//
// Invariants.
//  - The words hold the exact sum of the terms that were taken, less what was passed on.
//  - The top word counts in twos. Its lowest bit marks a cell that was given something, and is set
//    by whoever leaves that word at 0. So a sum that cancels still turns the View's -0 into +0.
//  - Whoever finds the top word half full empties it into the array. A term adds less than 2^20
//    there, so the 1,024 threads of a block cannot make it wrap meanwhile.
template <class Real, class S>
class integer_cell {
  using P = active_primitives<S>;
  using format = float_format<Real>;
  using word = typename format::word;

 public:
  static FLOATOMIC_FUNCTION std::uint32_t scale_for(Real x) {
    const std::uint32_t exponent =
        detail::greatest_here<P>(exponent_of(x) <= last_exponent ? exponent_of(x) : 0);
    const std::uint32_t scale = exponent + bias + room_above - window;
    return exponent == 0 ? 0 : scale < first_scale ? first_scale : scale;
  }

  template <class Leave>
  FLOATOMIC_INLINED void take(Real x, std::uint32_t scale, Leave leave) {
    const word bits = detail::to_word(x);
    const std::uint32_t shift = exponent_of(x) + bias - scale;
    if (shift < window) {
      const auto magnitude = static_cast<std::int64_t>((bits & (format::smallest_normal - 1)) |
                                                       format::smallest_normal);
      const std::uint32_t sum = add(bits >= format::sign ? -magnitude : magnitude, shift);
      if (__builtin_expect(sum != 0 && !detail::is_half_full(sum), 1)) return;
      x = detail::from_bytes<Real>(word{0});
    }
    leave(x);
  }

  FLOATOMIC_INLINED void settle(Real x, std::uint32_t scale, Real* cell) {
    if (detail::to_word(x) == 0) {
      const std::uint32_t found = P::compare_exchange_scratch(&words_[top], 0U, 1U);
      if (!detail::is_half_full(found) || scale == 0) return;
      const std::uint32_t taken = P::exchange_scratch(&words_[top], 1U);
      x = static_cast<Real>(static_cast<std::int32_t>(taken) >> 1) * unit(scale + 32 * top);
    }
    detail::pass_on<add_op, S>(cell, x);
  }

  FLOATOMIC_INLINED void drain(std::uint32_t scale, Real* cell) const {
    if ((words_[0] | words_[top - 1] | words_[top]) == 0) return;
    const std::int64_t highest = static_cast<std::int32_t>(words_[top]) >> 1;
    auto sum = static_cast<Real>(highest * (std::int64_t{1} << 32) + words_[top - 1]);
    if constexpr (top == 2) sum = sum * 0x1p32 + words_[0];
    detail::send_directly<add_op, S>(cell, sum * unit(scale < first_scale ? first_scale : scale));
  }

 private:
  static constexpr std::uint32_t top = sizeof(Real) / 4, digits_in_top = 18;
  static constexpr std::uint32_t window = 32 * top + digits_in_top - format::fraction_bits;
  static constexpr std::uint32_t room_above = 7;  // For terms that are larger than the first.
  // A scale is the lowest exponent field of the window, plus a bias under which no term fits a
  // scale of 0. No total is subnormal or infinite.
  static constexpr std::uint32_t bias = 4095, first_scale = bias + format::fraction_bits + 1;
  static constexpr auto last_exponent =
      static_cast<std::uint32_t>(format::infinity >> format::fraction_bits) - 32;

  static FLOATOMIC_INLINED std::uint32_t exponent_of(Real x) {
    return static_cast<std::uint32_t>(detail::magnitude_bits(x) >> format::fraction_bits);
  }

  // The last digit of a number at the bottom of that window.
  static FLOATOMIC_FUNCTION Real unit(std::uint32_t scale) {
    return detail::from_bytes<Real>(word{scale - first_scale + 1} << format::fraction_bits);
  }

  // Gives the top word's new value.
  FLOATOMIC_INLINED std::uint32_t add(std::int64_t digits, std::uint32_t shift) {
    const auto low = static_cast<std::uint32_t>(digits) << shift;
    auto above = static_cast<word64>(digits >> (32 - shift));
    // Small integers, as in a count, have only a top word.
    if ((top == 2 ? low | static_cast<std::uint32_t>(above) : low) != 0) {
      above += (word64{P::add_scratch(&words_[0], low)} + low) >> 32;
      if constexpr (top == 2)
        above += P::add_scratch(&words_[1], static_cast<std::uint32_t>(above));
    }
    const auto twice = 2 * static_cast<std::uint32_t>(above >> 32 * (top - 1));
    return P::add_scratch(&words_[top], twice) + twice;
  }

  std::uint32_t words_[top + 1];
};

// Any other cell holds its value, with the bits of the neutral value flipped.
template <class Op, class Number, class S>
class value_cell {
  using P = active_primitives<S>;
  using word = word_of<Number>;

 public:
  static FLOATOMIC_FUNCTION std::uint32_t scale_for(Number /*x*/) { return 1; }

  template <class Leave>
  FLOATOMIC_INLINED void take(Number x, std::uint32_t scale, Leave leave) {
    if (scale == 0) return leave(x);
    if constexpr (std::is_same_v<Op, add_op> && sizeof(Number) == 4 && is_integer<Number>) {
      P::add_scratch(&stored_, static_cast<word>(x));
    } else {
      for (word seen = P::load_scratch(&stored_);;) {
        auto value = detail::from_bytes<Number>(seen ^ flips());
        if (!Op::template apply<S>(value, x)) break;
        const word found =
            P::compare_exchange_scratch(&stored_, seen, detail::to_word(value) ^ flips());
        if (found == seen) break;
        seen = found;
      }
    }
  }

  FLOATOMIC_INLINED void settle(Number x, std::uint32_t /*scale*/, Number* cell) const {
    detail::pass_on<Op, S>(cell, x);
  }

  FLOATOMIC_INLINED void drain(std::uint32_t /*scale*/, Number* cell) const {
    detail::pass_on<Op, S>(cell, detail::from_bytes<Number>(stored_ ^ flips()));
  }

 private:
  static FLOATOMIC_FUNCTION word flips() {
    return detail::to_word(detail::neutral<Op, S, Number>());
  }

  word stored_;
};

template <class Op, class Number, class S>
using tile_cell = std::conditional_t<sums_in_integers<Op, Number>, integer_cell<Number, S>,
                                     value_cell<Op, Number, S>>;

}  // namespace floatomic::detail
