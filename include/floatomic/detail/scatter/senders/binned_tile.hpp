// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/binned_cells.hpp>
#include <floatomic/detail/scatter/senders/tile_cells.hpp>

#include <cstdint>

namespace floatomic::detail {

// A tile's cell (tile_cells.hpp) for a reproducible sum (exact/bins.hpp).
//
// Problem. A larger term may yet push the low bins out, so nothing may carry from bin to bin.
//
// Idea. The tile's scale names four bins, and the cell has a word for each half of each. A term
// that lies wholly within them adds its digits there, 16 at a time, and any other goes to the
// array. The array thus gets each bin's own sum, and no bit of the result depends on the scale.
//
// Invariants.
//  - The words count in twos, and the lowest bit is a mark. The highest word that a cell's terms
//    have reached is never 0, so even a bin whose sum cancels tells the array how far down it
//    reaches.
//  - Whoever finds a word half full empties it into the array, long before it could wrap.
template <class Real, class S>
class binned_tile_cell {
  using P = active_primitives<S>;
  using term = binned_term<Real>;
  using format = float_format<Real>;

 public:
  using value_type = Real;
  using array_cell = binned_slots;
  static constexpr std::uint32_t drained_parts =
      kept_bins;  // By neighbouring lanes, in one request.

  // The lowest of the four bins.
  static FLOATOMIC_FUNCTION std::uint32_t scale_for(Real x) {
    constexpr int room_above = 7;
    const auto exponent = static_cast<int>(detail::greatest_here<P>(
        term::is_normal(x) ? static_cast<std::uint32_t>(term::exponent_of(x)) : 0));
    const int top = (term::place_of(exponent) + room_above) / bin_bits;
    return exponent == 0 ? 0 : static_cast<std::uint32_t>(top - (kept_bins - 1));
  }

  static FLOATOMIC_INLINED bool send_past(array_cell* /*cell*/, Real /*x*/) { return false; }

  template <class Leave>
  FLOATOMIC_INLINED void take(Real x, std::uint32_t scale, Leave leave) {
    // No term fits a scale of 0, as the bins below `first_bin` have none.
    const std::uint32_t shift =
        static_cast<std::uint32_t>(term::place_of(term::exponent_of(x)) - format::fraction_bits) -
        scale * bin_bits;
    if (term::is_normal(x) && shift <= kept_bins * bin_bits - term::precision) {
      const word64 digits =
          (detail::to_word(x) & (format::smallest_normal - 1)) | format::smallest_normal;
      if (__builtin_expect(add(digits, shift, detail::has_sign_bit(x) ? 0U - 2 : 2), 1)) return;
      x = 0;
    }
    leave(x);
  }

  FLOATOMIC_INLINED bool settle(Real x, std::uint32_t scale, array_cell* cell, tile_array array) {
    if (detail::magnitude_bits(x) != 0) return false;
    FLOATOMIC_KEEP_ROLLED
    for (std::uint32_t i = 0; i < 2 * kept_bins && scale != 0; ++i) {
      if (!detail::is_half_full(P::load_scratch(&words_[i]))) continue;
      const std::int64_t sum = sum_in(P::exchange_scratch(&words_[i], 1U));
      send(cell, array, scale + i / 2, i % 2 == 0 ? sum : sum * (1 << half_bits));
    }
    return true;
  }

  FLOATOMIC_INLINED void drain(std::uint32_t bin, std::uint32_t scale, array_cell* cell,
                               tile_array array) const {
    const std::uint32_t low = words_[2 * bin], high = words_[2 * bin + 1];
    if ((low | high) != 0)
      send(cell, array, scale + bin, sum_in(low) + sum_in(high) * (1 << half_bits));
  }

 private:
  static constexpr std::uint32_t half_bits = bin_bits / 2, half_mask = (1 << half_bits) - 1;
  // A term's first digit lies in its half with this number, or in the next.
  static constexpr std::uint32_t last_half = format::fraction_bits / half_bits;

  static FLOATOMIC_INLINED std::int64_t sum_in(std::uint32_t word) {
    return static_cast<std::int32_t>(word) >> 1;
  }

  static FLOATOMIC_INLINED void send(array_cell* cell, tile_array array, std::uint32_t bin,
                                     std::int64_t amount) {
    const binned_cells<Real, S> cells{static_cast<word64*>(array.data), array.cells};
    cells.add_to_bin(cell - static_cast<array_cell*>(array.data), static_cast<int>(bin), amount);
  }

  // False if a word is half full.
  FLOATOMIC_INLINED bool add(word64 digits, std::uint32_t shift, std::uint32_t signed_two) {
    std::uint32_t* const first = words_ + shift / half_bits;
    const word64 shifted = digits << shift % half_bits;
    const auto beyond = static_cast<std::uint32_t>(
        digits >> ((last_half + 1) * half_bits - 1 - shift % half_bits) >> 1);
    bool has_room = true;
    const auto add_half = [&](std::uint32_t i, word64 half) {
      const std::uint32_t amount = (static_cast<std::uint32_t>(half) & half_mask) * signed_two;
      const std::uint32_t sum = P::add_scratch(first + i, amount) + amount;
      has_room &= !detail::is_half_full(sum);
      if (i >= last_half && sum == 0) P::compare_exchange_scratch(first + i, 0U, 1U);
    };
    // Small integers, as in a count, have nothing there.
    if (shifted << (64 - last_half * half_bits) != 0) {
      FLOATOMIC_UNROLL
      for (std::uint32_t i = 0; i < last_half; ++i) add_half(i, shifted >> i * half_bits);
    }
    add_half(last_half, shifted >> last_half * half_bits);
    if (beyond != 0) add_half(last_half + 1, beyond);
    return has_room;
  }

  std::uint32_t words_[2 * kept_bins];
};

}  // namespace floatomic::detail
