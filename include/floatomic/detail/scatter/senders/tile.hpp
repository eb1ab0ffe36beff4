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

template <class Op, class Number, class S>
class tile {
 public:
  static __attribute__((noinline)) FLOATOMIC_FUNCTION void add(std::uint32_t place,
                                                               Number* in_array, Number value) {
    P::keeping_lanes_together([](auto... arguments) { look_up_and_add(arguments...); }, place,
                              in_array, value);
  }

 private:
  using P = active_primitives<S>;
  using cell = tile_cell<Op, Number, S>;
  static constexpr std::uint32_t line_bytes = cells_in_line * sizeof(Number);  // In the array.

  struct line {
    std::uint32_t key;  // The low word of its last byte's address, and so 0 only in a free line.
    cell cells[cells_in_line];
  };
  static_assert(sizeof(line) == 4 * line_words<Op, Number>);

  static FLOATOMIC_INLINED line* lines(tile_header& header) {
    return reinterpret_cast<line*>(&header + 1);
  }

  static FLOATOMIC_INLINED void look_up_and_add(std::uint32_t place, Number* in_array,
                                                Number value) {
    tile_header& header = detail::tile_at<S>(place);
    const auto format = detail::from_bytes<tile_format>(
        P::load_scratch(reinterpret_cast<const word128*>(&header.format)));
    const std::uint32_t address = detail::low_word_of(in_array), key = address | (line_bytes - 1);
    const std::uint32_t hash = address / line_bytes * format.multiplier +
                               static_cast<std::uint32_t>(P::lanes::id()) * format.lane_turn;
    line& own = lines(header)[word64{hash} * format.lines >> 32];
    std::uint32_t owner = P::load_scratch(&own.key);
    if (owner == 0) owner = P::compare_exchange_scratch(&own.key, 0U, key);
    if (owner != 0 && owner != key) return detail::send_directly<Op, S>(in_array, value);
    cell& on_chip = own.cells[address / sizeof(Number) % cells_in_line];
    on_chip.take(value, format.scale, [&](Number rest) {
      // The block's first updates set the scale, and are then taken after all.
      std::uint32_t scale = format.scale;
      if (scale == 0) scale = begin(header, rest);
      on_chip.take(rest, scale,
                   [&](Number last) { pass_on(in_array, on_chip.settle(last, scale)); });
    });
  }

  static FLOATOMIC_INLINED std::uint32_t begin(tile_header& header, Number value) {
    auto* const left = reinterpret_cast<word64*>(&header.drain);
    if (P::load_scratch(left) == 0)
      P::exchange_scratch(left, detail::to_word(drain_function{&drain}));
    const std::uint32_t wanted = cell::scale_for(value);
    const std::uint32_t found = P::compare_exchange_scratch(&header.format.scale, 0U, wanted);
    return found != 0 ? found : wanted;
  }

  // Even adding -0 would change the bits of a NaN, and a gap in the array is not ours at all.
  static FLOATOMIC_INLINED void pass_on(Number* in_array, Number value) {
    if (!detail::is_neutral<Op, S>(value)) detail::send_directly<Op, S>(in_array, value);
  }

  // Each of the block's threads calls this.
  static FLOATOMIC_FUNCTION void drain(std::uint32_t distance, void* array) {
    tile_header& header = detail::tile_at<S>(detail::place_of_part<S>(distance));
    const std::uint32_t count = header.format.lines * cells_in_line;
    FLOATOMIC_KEEP_ROLLED
    for (auto i = static_cast<std::uint32_t>(P::thread_in_block()); i < count;
         i += static_cast<std::uint32_t>(P::threads_in_block())) {
      const line& one = lines(header)[i / cells_in_line];
      if (one.key == 0) continue;
      const std::uint32_t column = i % cells_in_line;
      const std::uint32_t address =
          one.key + 1 - line_bytes + column * std::uint32_t{sizeof(Number)};
      pass_on(detail::cell_near<Number>(array, address),
              one.cells[column].total(header.format.scale));
    }
  }
};

}  // namespace floatomic::detail
