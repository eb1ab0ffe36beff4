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

// Cell is one of tile_cells.hpp or terms.hpp.
template <class Cell, class S>
class tile {
  using array_cell = typename Cell::array_cell;
  using T = typename Cell::value_type;

 public:
  // False if the caller must send the value to the array.
  static FLOATOMIC_INLINED bool add(std::uint32_t place, array_cell* in_array, T value) {
    tile_header& header = detail::tile_at<S>(place);
    const auto format = detail::from_bytes<tile_format>(
        P::load_scratch(reinterpret_cast<const word128*>(&header.format)));
    const std::uint32_t address = detail::low_word_of(in_array), key = address | (line_bytes - 1);
    const std::uint32_t hash = address / line_bytes * format.multiplier +
                               static_cast<std::uint32_t>(P::lanes::id()) * format.lane_turn;
    line& own = lines(header)[word64{hash} * format.lines >> 32];
    std::uint32_t owner = P::load_scratch(&own.key);
    if (owner == 0) owner = P::compare_exchange_scratch(&own.key, 0U, key);
    if (owner != 0 && owner != key) return Cell::send_past(in_array, value);
    Cell& cell = own.cells[address / cell_bytes % cells_in_line];
    const tile_target<array_cell> target{in_array, &header.array};
    // The block's first updates set the scale, and are then taken after all.
    cell.take(value, format.scale, target, [&](T rest) {
      const std::uint32_t scale = format.scale != 0 ? format.scale : begin(header, rest);
      cell.take(rest, scale, target, [&](T last) { cell.settle(last, scale, in_array); });
    });
    return true;
  }

 private:
  using P = active_primitives<S>;
  static constexpr std::uint32_t cell_bytes = sizeof(array_cell);
  static constexpr std::uint32_t line_bytes = cells_in_line * cell_bytes;  // In the array.

  struct line {
    std::uint32_t key;  // The low word of its last byte's address, and so 0 only in a free line.
    Cell cells[cells_in_line];
  };
  static_assert(sizeof(line) == 4 * detail::line_words(sizeof(Cell), alignof(Cell)));

  static FLOATOMIC_INLINED line* lines(tile_header& header) {
    return reinterpret_cast<line*>(&header + 1);
  }

  static FLOATOMIC_INLINED std::uint32_t begin(tile_header& header, T value) {
    auto* const left = reinterpret_cast<word64*>(&header.drain);
    if (P::load_scratch(left) == 0)
      P::exchange_scratch(left, detail::to_word(drain_function{&drain}));
    const std::uint32_t wanted = Cell::scale_for(value);
    const std::uint32_t found = P::compare_exchange_scratch(&header.format.scale, 0U, wanted);
    return found != 0 ? found : wanted;
  }

  // Each of the block's threads calls this.
  static FLOATOMIC_FUNCTION void drain(std::uint32_t distance, whole_array array) {
    tile_header& header = detail::tile_at<S>(detail::place_of_part<S>(distance));
    constexpr std::uint32_t parts = Cell::drained_parts;
    FLOATOMIC_KEEP_ROLLED
    for (auto i = static_cast<std::uint32_t>(P::thread_in_block());
         i < header.format.lines * cells_in_line * parts;
         i += static_cast<std::uint32_t>(P::threads_in_block())) {
      const line& one = lines(header)[i / parts / cells_in_line];
      if (one.key == 0) continue;
      const std::uint32_t column = i / parts % cells_in_line;
      const std::uint32_t address = one.key + 1 - line_bytes + column * cell_bytes;
      one.cells[column].drain(i % parts, header.format.scale,
                              {detail::cell_near<array_cell>(array.data, address), &array});
    }
  }
};

}  // namespace floatomic::detail
