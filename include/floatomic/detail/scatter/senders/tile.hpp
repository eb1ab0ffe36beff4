// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/direct.hpp>
#include <floatomic/detail/scatter/senders/tile_layout.hpp>

#include <cstdint>
#include <type_traits>

// The sender that adds on chip first, in a tile of the block's scratch memory.
//
// Problem. Hot cells, and the cells that neighbouring particles or elements share, each get many
// atomics, and all of them queue up in the L2 cache.
//
// Idea. The block keeps partial sums, and drains them into the array with one atomic each.
//  - A dense tile has a slot for every cell of a small array, in several copies if there is room.
//  - A hashed tile serves an array of any size. An entry is a key, the offset of a row's first
//  cell,
//    and slots for that row. A row may use either entry of its bucket, and claims a free one by
//    CAS. If others have both, it misses, and goes straight to the array. Once misses are many, the
//    block drains the tile and starts afresh. Rows that are close in the array get buckets that are
//    close, so that draining too shares requests to memory.
//
// Invariants.
//  - Barriers separate clearing, adding and draining. Between two drains a key is set at most once,
//    so a thread that has found its key may add to the entry at leisure.
//  - Each value goes to one slot or to the array, and each slot to the array once. Entries may
//    overlap, and one key may be in none: the array's own atomics bring them together.
//
// Cost. Each block clears and drains every slot, and a hashed tile looks up each row. It loses
// where a block seldom updates a cell twice.
namespace floatomic::detail {

template <class S>
FLOATOMIC_FUNCTION tile_layout* tile_at(std::uint32_t distance) {
  return reinterpret_cast<tile_layout*>(active_primitives<S>::scratch_end() - distance);
}

// A view of one tile. Number is a float, a double or an unsigned word, and S is the settings of an
// update of the array.
template <class Number, class S>
class tile {
 public:
  // The layout stays in the scratch memory, as a copy would cost every kernel eight registers.
  FLOATOMIC_FUNCTION explicit tile(std::uint32_t distance)
      : layout_(*tile_at<S>(distance)),
        slots_(reinterpret_cast<Number*>(tile_at<S>(distance) + 1)) {}

  // Adds a row that is no wider than the layout says.
  template <int Count>
  FLOATOMIC_FUNCTION void add(std::uint32_t offset, pack<Number, Count> values) const {
    if (layout_.is_dense()) {
      add_to_dense(offset, values);
    } else {
      add_to_hashed(offset, values);
    }
  }

  // Each of the block's threads calls the next three, with its own number.

  FLOATOMIC_FUNCTION void clear(std::uint32_t thread, std::uint32_t threads) const {
    for (std::uint32_t i = thread; i < layout_.slots(); i += threads) slots_[i] = blank();
    forget_keys(thread, threads);
  }

  // Leaves a hashed tile's slots blank, but not its keys. A dense one is drained only at the end.
  FLOATOMIC_FUNCTION void drain(std::uint32_t thread, std::uint32_t threads) const {
    if (layout_.is_dense()) {
      for (std::uint32_t offset = thread; offset < layout_.size; offset += threads) {
        const Number* const copies = slots_ + layout_.dense_slot(offset);
        Number total = blank();
        // Each lane starts in another bank.
        for (std::uint32_t i = 0; i < layout_.copies; ++i)
          add_op::apply<S>(total, copies[(thread + i) & (layout_.copies - 1U)]);
        flush(offset, total);
      }
      return;
    }
    for (std::uint32_t i = thread; i < layout_.slots(); i += threads) {
      const std::uint32_t entry = i / layout_.width, column = i % layout_.width;
      const std::uint32_t key = keys()[entry];
      if (key == tile_layout::no_key) continue;
      Number& slot = slots_[column * layout_.size + entry];
      flush(key + column * layout_.stride, slot);
      slot = blank();
    }
  }

  FLOATOMIC_FUNCTION void forget_keys(std::uint32_t thread, std::uint32_t threads) const {
    if (layout_.is_dense()) return;
    for (std::uint32_t i = thread; i < layout_.size; i += threads) keys()[i] = tile_layout::no_key;
    if (thread == 0) *misses() = 0;
  }

  // By now the misses have cost more than a drain would.
  FLOATOMIC_FUNCTION bool is_stale() const {
    return !layout_.is_dense() && *misses() >= 2 * layout_.size;
  }

 private:
  using P = active_primitives<S>;
  using lanes = typename P::lanes;
  using unfolded = typename S::template with<direct>;
  using in_block = typename S::template with<block_scope, direct>;

  static constexpr int missed = -1, folded_away = -2;  // In place of an entry.

  static FLOATOMIC_FUNCTION Number blank() { return detail::neutral<add_op, S, Number>(); }

  FLOATOMIC_FUNCTION Number* array() const { return static_cast<Number*>(layout_.array); }
  FLOATOMIC_FUNCTION std::uint32_t* keys() const {
    return reinterpret_cast<std::uint32_t*>(slots_ + layout_.size * layout_.width);
  }
  FLOATOMIC_FUNCTION std::uint32_t* misses() const { return keys() + layout_.size; }

  // Even adding -0 would change the bits of a NaN, and a gap in the array is not ours at all.
  FLOATOMIC_FUNCTION void flush(std::uint32_t offset, Number total) const {
    if (!detail::is_neutral<add_op, S>(total)) add_to_array(offset, pack<Number, 1>{{total}});
  }

  template <int Count>
  FLOATOMIC_FUNCTION void add_to_array(std::uint32_t offset, pack<Number, Count> values) const {
    detail::by_grain<unfolded>(layout_.is_coarse, [&](auto how) {
      detail::update_each<add_op, decltype(how)>(P::in_global(array() + offset), layout_.stride,
                                                 values);
    });
  }

  template <class Any>
  static FLOATOMIC_FUNCTION void add_in_scratch(Any* slot, Any value) {
    using Call = update_call<add_op, in_block, false>;
    if constexpr (P::addresses_scratch && plan_of<Call, Any>().in_scratch == writing::instruction) {
      P::add_scratch(slot, value);
    } else {
      detail::update<add_op, false, in_block>(slot, value);
    }
  }

  // Lanes may be here for different tiles.
  FLOATOMIC_FUNCTION cell_key key_for(std::uint32_t number) const {
    return {number * std::uint32_t{sizeof(Number)}, layout_.distance, sizeof(Number)};
  }

  // Whether this lane has anything left to add. Lanes that meet on a slot take turns, which is
  // quick if they are few, so only a crowd is folded.
  template <int Count>
  static FLOATOMIC_FUNCTION bool fold(meeting<lanes> met, [[maybe_unused]] cell_key key,
                                      [[maybe_unused]] pack<Number, Count>& values,
                                      [[maybe_unused]] bool is_bound_for_array) {
    group_links links{met.nobody(), met.id};
    if constexpr (is_float_or_double<Number>) {
      if (is_bound_for_array || detail::repeat_often(met, key.low))
        detail::gather<scan_form<add_op, S, pack<Number, Count>>, true, false>(met, key, values,
                                                                               links);
    }
    return links.leader == met.id;
  }

  template <int Count>
  FLOATOMIC_FUNCTION void add_to_dense(std::uint32_t offset, pack<Number, Count> values) const {
    const auto copy = static_cast<std::uint32_t>(P::thread_in_block() & (layout_.copies - 1));
    if (!detail::meet<lanes>([&](meeting<lanes> met) {
          return fold(met, key_for(layout_.dense_slot(offset) + copy), values, false);
        }))
      return;
    for (std::uint32_t i = 0; i < Count; ++i)
      add_in_scratch(slots_ + copy + layout_.dense_slot(offset + i * layout_.stride), values.at[i]);
  }

  template <int Count>
  FLOATOMIC_FUNCTION void add_to_hashed(std::uint32_t offset, pack<Number, Count> values) const {
    int entry = missed;
    const bool passes_by = detail::meet<lanes>([&](meeting<lanes> met) {
      // Lanes in order share requests to the array, and would only fill the tile.
      const bool are_in_order = detail::are_in_order(met, offset);
      if (!fold(met, key_for(offset), values, are_in_order)) entry = folded_away;
      return are_in_order;
    });
    if (!passes_by && entry == missed) {
      entry = find_entry(offset);
      if (entry == missed) {
        // Lanes that are here for another tile make the count wrong, which costs only time.
        const auto missers = lanes::active();
        if (lanes::id() == lanes::highest(missers))
          add_in_scratch(misses(), static_cast<std::uint32_t>(lanes::count(missers)));
      }
    }
    if (entry == missed) add_to_array(offset, values);
    // Column by column, so that the lanes of a warp use different banks.
    for (std::uint32_t i = 0; i < Count && entry >= 0; ++i)
      add_in_scratch(slots_ + entry + i * layout_.size, values.at[i]);
  }

  // A line of rows starts at a bucket given by Fibonacci hashing, and runs on from there.
  FLOATOMIC_FUNCTION std::uint32_t bucket_of(std::uint32_t key) const {
    constexpr std::uint32_t rows_in_line = 16;
    const std::uint32_t row = key >> layout_.shift, hash = row / rows_in_line * 0x9e3779b1U;
    const std::uint32_t starts = layout_.size / 2 - rows_in_line + 1;
    return static_cast<std::uint32_t>(word64{hash} * starts >> 32) + row % rows_in_line;
  }

  FLOATOMIC_FUNCTION int find_entry(std::uint32_t key) const {
    const auto first = static_cast<int>(2 * bucket_of(key));
    std::uint32_t* const ways = keys() + first;
    std::uint32_t owners[] = {owner_of(ways), owner_of(ways + 1)};
    // The second way is claimed only after the first.
    if (owners[1] == tile_layout::no_key && owners[0] != key) {
      if (owners[0] == tile_layout::no_key) owners[0] = claim(ways, key);
      if (owners[0] != key) owners[1] = claim(ways + 1, key);
    }
    return owners[0] == key ? first : owners[1] == key ? first + 1 : missed;
  }

  static FLOATOMIC_FUNCTION std::uint32_t owner_of(const std::uint32_t* way) {
    if constexpr (P::addresses_scratch) {
      return P::load_scratch(way);
    } else {
      return P::template load<in_block>(way);
    }
  }

  // Gives the owner.
  static FLOATOMIC_FUNCTION std::uint32_t claim(std::uint32_t* way, std::uint32_t key) {
    std::uint32_t found = 0;
    if constexpr (P::addresses_scratch) {
      found = P::compare_exchange_scratch(way, tile_layout::no_key, key);
    } else {
      found = P::template compare_exchange<in_block>(way, tile_layout::no_key, key);
    }
    return found == tile_layout::no_key ? key : found;
  }

  const tile_layout& layout_;
  Number* slots_;
};

}  // namespace floatomic::detail
