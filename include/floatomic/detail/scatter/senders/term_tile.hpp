// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/binned_cells.hpp>
#include <floatomic/detail/scatter/senders/tile.hpp>

#include <cstdint>

// The tile (tile.hpp) of a reproducible sum.
//
// Problem. A term that misses must wait for the array's reply, and so must its whole warp. In an
// ordinary tile, some lane misses nearly every time.
//
// Idea. Make misses rare, and let them wait in the tile too. Each cell has a key of its own, and a
// term tries two lines. After that it takes the next *spare* cell, which no other term will find.
// Only when those are used up does it go to the array. The key names the term's bin too, so terms
// of any scale are combined, and only draining asks about windows (binned_cells.hpp).
//
// Invariants.
//  - A cell is a pair like the array's, but its key serves as the mark.
//  - Each word is added to in two halves, the low one first. Whoever makes it wrap spills the loss.
//  - The field for a scale serves as a counter. The first term sets it to 1, and each that takes a
//    spare cell adds 1.
//
// Cost. Some 130 instructions and six trips to scratch memory for a term, and few warps to hide
// them, as the path to the array takes many registers. So it gains less than an ordinary tile.
namespace floatomic::detail {

template <class Real, class S>
class term_tile {
  using term = easy_term<Real>;

 public:
  // False if the caller must send the term to the array.
  static FLOATOMIC_INLINED bool add(std::uint32_t place, std::uint32_t index, Real x) {
    tile_header& header = detail::tile_at<S>(place);
    const tile_format format = detail::format_of<S>(header);
    const int bin = term::top_of(x);
    if (__builtin_expect(format.scale == 0 || !term::is_easy(bin), 0)) {
      if (!term::is_easy(bin)) return detail::magnitude_bits(x) == 0;
      detail::begin_tile<S>(header, &drain, 1);
    }
    const std::uint32_t key = index * bins_in_a_key + static_cast<std::uint32_t>(bin);
    const auto cell_for = [&](std::uint32_t hash) {
      return detail::line_for(format, hash) * cells_in_line + index % cells_in_line;
    };
    // As in the array, even and odd bins have lines of their own.
    const std::uint32_t hash = detail::hash_of<S>(format, index / cells_in_line * 2 + key % 2);
    cell* const cells = cells_of(header);
    std::uint32_t number = cell_for(hash);
    if (!detail::claims<S>(&cells[number].key, key)) {
      number = cell_for(hash * format.multiplier);
      const std::uint32_t owner = P::compare_exchange_scratch(&cells[number].key, 0U, key);
      if (owner != 0 && owner != key) {
        if (!has_cell(header, next_spare(format, format.scale))) return false;
        number = next_spare(format, P::add_scratch(&header.format.scale, 1));
        if (!has_cell(header, number)) return false;
        cells[number].key = key;
      }
    }
    take(cells[number], key, detail::in_twos(x, bin), header);
    return true;
  }

 private:
  using P = active_primitives<S>;
  static constexpr std::uint32_t bins_in_a_key = 64;

  struct cell {
    std::uint32_t key;
    std::uint32_t halves[2][2];

    FLOATOMIC_INLINED word64 word(int which) const {
      return word64{halves[which][1]} << 32 | halves[which][0];
    }
  };
  static constexpr std::uint32_t cell_bytes = sizeof(cell), header_bytes = sizeof(tile_header);
  static_assert(cells_in_line * sizeof(cell) == 4 * binned_line_words);

  static FLOATOMIC_INLINED std::int64_t index_in(std::uint32_t key) { return key / bins_in_a_key; }
  static FLOATOMIC_INLINED int bin_in(std::uint32_t key) {
    return static_cast<int>(key % bins_in_a_key);
  }

  static FLOATOMIC_INLINED cell* cells_of(tile_header& header) {
    return reinterpret_cast<cell*>(&header + 1);
  }
  static FLOATOMIC_INLINED bool has_cell(const tile_header& header, std::uint32_t number) {
    return header_bytes + (number + 1) * cell_bytes <= header.bytes;
  }
  static FLOATOMIC_INLINED std::uint32_t next_spare(const tile_format& format,
                                                    std::uint32_t scale) {
    return format.lines * cells_in_line + scale - 1;
  }

  static FLOATOMIC_INLINED void take(cell& own, std::uint32_t key, digit_words digits,
                                     const tile_header& header) {
    pack<std::uint32_t, 2> wrapped{};  // In their highest bits.
    const auto add_high = [&](int which) {
      const auto high = static_cast<std::uint32_t>(digits.at[which] >> 32);
      const std::uint32_t old = P::add_scratch(own.halves[which] + 1, high), sum = old + high;
      wrapped.at[which] = (old ^ sum) & (high ^ sum);
    };
    // Small integers, as in a count, need only the last add.
    if ((static_cast<std::uint32_t>(digits.at[0]) | digits.at[1]) != 0) {
      for (int i = 0; i < 2; ++i)
        digits.at[i] += P::add_scratch(own.halves[i], static_cast<std::uint32_t>(digits.at[i]));
      add_high(1);
    }
    add_high(0);
    if (__builtin_expect((wrapped.at[0] | wrapped.at[1]) >> 31 == 0, 1)) return;
    FLOATOMIC_KEEP_ROLLED
    for (int i = 0; i < 2; ++i) {
      if (detail::pick(wrapped, i) >> 31 == 0) continue;
      binned_cells<S>::in(header.array)
          .spill_wrap(index_in(key), bin_in(key) - i, detail::pick(digits, i) >> 63 != 0);
    }
  }

  // Each of the block's threads calls this. They take the cells' words in turn, so that two lanes
  // add a pair in one request.
  static FLOATOMIC_FUNCTION void drain(std::uint32_t distance, whole_array array) {
    constexpr int at_once = 4;
    tile_header& header = detail::tile_at<S>(detail::place_of_part<S>(distance));
    const cell* const cells = cells_of(header);
    const std::uint32_t asked = next_spare(header.format, header.format.scale);
    const std::uint32_t end =
        2 * (has_cell(header, asked) ? asked : (header.bytes - header_bytes) / cell_bytes);
    const auto own = static_cast<std::uint32_t>(P::thread_in_block());
    const auto threads = static_cast<std::uint32_t>(P::threads_in_block());
    const auto shared = binned_cells<S>::in(array);
    const pack<int, 2> windows = shared.known_windows();
    const auto is_left_out = [&](std::uint32_t key) {
      return key != 0 && detail::pick(windows, bin_in(key) % 2) != bin_in(key);
    };
    bool has_left_any_out = false;
    FLOATOMIC_KEEP_ROLLED
    for (std::uint32_t first = own; first < end; first += at_once * threads) {
      pack<word64*, at_once> targets;
      pack<word64, at_once> amounts;
      FLOATOMIC_UNROLL
      for (int turn = 0; turn < at_once; ++turn) {
        const std::uint32_t i = first + static_cast<std::uint32_t>(turn) * threads;
        const cell& one = cells[i < end ? i / 2 : 0];
        const std::uint32_t key = i < end ? one.key : 0;
        word64* const target = shared.pair_at(bin_in(key), index_in(key))->at + i % 2;
        has_left_any_out |= is_left_out(key);
        targets.at[turn] = key != 0 && !is_left_out(key) ? target : nullptr;
        amounts.at[turn] = targets.at[turn] != nullptr ? one.word(static_cast<int>(i % 2)) : 0;
      }
      shared.add_to_words(targets, amounts);
    }
    FLOATOMIC_KEEP_ROLLED
    for (std::uint32_t i = own; has_left_any_out && i < end; i += threads) {
      if (is_left_out(cells[i / 2].key)) drain_alone(shared, cells[i / 2], static_cast<int>(i % 2));
    }
  }

  static FLOATOMIC_INLINED void drain_alone(binned_cells<S> shared, const cell& one, int which) {
    const std::int64_t index = index_in(one.key);
    const int bin = bin_in(one.key);
    if (shared.template gets_window<Real>(bin)) {
      shared.template add_to_words<1>({{shared.pair_at(bin, index)->at + which}},
                                      {{one.word(which)}});
    } else {
      shared.spill(index, bin - which, shared.sum_in(one.word(which)));
    }
  }
};

}  // namespace floatomic::detail
