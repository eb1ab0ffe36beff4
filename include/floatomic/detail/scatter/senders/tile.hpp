// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/direct.hpp>
#include <floatomic/detail/scatter/senders/tile_cells.hpp>

#include <cstdint>

// The sender that combines on chip first, in a tile of the block's scratch memory.
//
// Problem. Hot cells, and the cells that neighbouring particles or elements share, each get many
// atomics, and all of them queue up in the L2 cache.
//
// Idea. The block keeps partial totals, and at its end drains them into the array. The tile has
// lines of eight neighbouring cells. A hash gives each line of the array one of them, which it
// claims by CAS. If another has that, the update misses, and goes straight to the array. Where the
// whole array fits, the hash is one under which none misses, and a tiny array fits several times.
//
// Invariants.
//  - Barriers separate clearing, adding and draining. A key is set at most once, so a thread that
//    has found its key may add to the line at leisure.
//  - Each value goes to one cell of the tile or to the array, and each cell to the array once.
//
// Cost. Each block clears and drains every cell. Instructions, and not memory, set the speed, so an
// update takes no look at the other lanes and no second try at a line. It loses where a block
// seldom updates a cell twice.
namespace floatomic::detail {

template <class S>
FLOATOMIC_INLINED tile_header& tile_at(std::uint32_t place) {
  return *static_cast<tile_header*>(active_primitives<S>::scratch_at(place));
}

template <class S>
FLOATOMIC_INLINED tile_format format_of(const tile_header& header) {
  return detail::from_bytes<tile_format>(
      active_primitives<S>::load_scratch(reinterpret_cast<const word128*>(&header.format)));
}

template <class S>
FLOATOMIC_INLINED std::uint32_t hash_of(const tile_format& format, std::uint32_t array_line) {
  const auto lane = static_cast<std::uint32_t>(active_primitives<S>::lanes::id());
  return array_line * format.multiplier + lane * format.lane_turn;
}

FLOATOMIC_INLINED std::uint32_t line_for(const tile_format& format, std::uint32_t hash) {
  return static_cast<std::uint32_t>(word64{hash} * format.lines >> 32);
}

// Whether the key there is this one, or was free and now is.
template <class S>
FLOATOMIC_INLINED bool claims(std::uint32_t* there, std::uint32_t key) {
  std::uint32_t owner = active_primitives<S>::load_scratch(there);
  if (owner == 0) owner = active_primitives<S>::compare_exchange_scratch(there, 0U, key);
  return owner == 0 || owner == key;
}

// By the block's first updates. Gives the scale that stands.
template <class S>
FLOATOMIC_INLINED std::uint32_t begin_tile(tile_header& header, drain_function drain,
                                           std::uint32_t scale) {
  using P = active_primitives<S>;
  auto* const left = reinterpret_cast<word64*>(&header.drain);
  if (P::load_scratch(left) == 0) P::exchange_scratch(left, detail::to_word(drain));
  const std::uint32_t found = P::compare_exchange_scratch(&header.format.scale, 0U, scale);
  return found != 0 ? found : scale;
}

template <class Op, class Number, class S>
class tile {
 public:
  static FLOATOMIC_INLINED void add(std::uint32_t place, Number* in_array, Number value) {
    tile_header& header = detail::tile_at<S>(place);
    const tile_format format = detail::format_of<S>(header);
    const std::uint32_t address = detail::low_word_of(in_array);
    line& own =
        lines(header)[detail::line_for(format, detail::hash_of<S>(format, address / line_bytes))];
    if (!detail::claims<S>(&own.key, address | (line_bytes - 1)))
      return detail::send_directly<Op, S>(in_array, value);
    cell& found = own.cells[address / cell_bytes % cells_in_line];
    // The block's first updates set the scale, and are then taken after all.
    found.take(value, format.scale, [&](Number rest) {
      const std::uint32_t scale =
          format.scale != 0 ? format.scale
                            : detail::begin_tile<S>(header, &drain, cell::scale_for(rest));
      found.take(rest, scale, [&](Number last) { found.settle(last, scale, in_array); });
    });
  }

 private:
  using P = active_primitives<S>;
  using cell = tile_cell<Op, Number, S>;
  static constexpr std::uint32_t cell_bytes = sizeof(Number);
  static constexpr std::uint32_t line_bytes = cells_in_line * cell_bytes;  // In the array.

  struct line {
    std::uint32_t key;  // The low word of its last byte's address, and so 0 only in a free line.
    cell cells[cells_in_line];
  };
  static_assert(sizeof(line) == 4 * line_words_for<Op, Number>);

  static FLOATOMIC_INLINED line* lines(tile_header& header) {
    return reinterpret_cast<line*>(&header + 1);
  }

  // Each of the block's threads calls this.
  static FLOATOMIC_FUNCTION void drain(std::uint32_t distance, whole_array array) {
    tile_header& header = detail::tile_at<S>(detail::place_of_part<S>(distance));
    FLOATOMIC_KEEP_ROLLED
    for (auto i = static_cast<std::uint32_t>(P::thread_in_block());
         i < header.format.lines * cells_in_line;
         i += static_cast<std::uint32_t>(P::threads_in_block())) {
      const line& one = lines(header)[i / cells_in_line];
      if (one.key == 0) continue;
      const std::uint32_t column = i % cells_in_line;
      const std::uint32_t address = one.key + 1 - line_bytes + column * cell_bytes;
      one.cells[column].drain(header.format.scale, detail::cell_near<Number>(array.data, address));
    }
  }
};

}  // namespace floatomic::detail
