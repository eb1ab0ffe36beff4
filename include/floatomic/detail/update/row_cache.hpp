// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/scratch_row.hpp>

#include <cstddef>
#include <cstdint>

// A cache, in a GPU block's scratch memory, for updates of an array of any size.
//
// Problem. Hot cells, and the cells that neighbouring particles or elements share, each get many
// atomics, and all of them travel to the L2 cache. The array is too large for a block to copy.
//
// Idea. The block keeps a hash table of partial results. An entry is a key, the offset of a row's
// first cell, and `width` cells that start blank. A row may use either entry of its bucket, and
// claims a free one by CAS. If others have both, it misses, and goes straight to the array. Once
// misses are many, the block drains the table into the array and starts afresh. Rows that are close
// in the array get buckets that are close, so that draining too shares requests to memory.
//
// Invariants.
//  - Between two drains a key is set at most once, so a thread that has found its key may update
//    the entry at leisure. Barriers separate clearing, updating and draining.
//  - Each value goes to one entry or to the array, and each entry's cell to the array once. Entries
//    may overlap, and one key may be in none: the array's own atomics bring them together.
//
// Cost. A look-up for each row. It loses where no cell is updated twice by one block.
namespace floatomic::detail {

struct cache_geometry {
  std::uint32_t entries = 0;  // A multiple of 4, which aligns the keys after any cells.
  std::uint16_t width = 1;
  std::uint16_t shift = 0;  // Offsets of neighbouring rows differ by 2^shift or a little more.

  static constexpr std::uint32_t fewest_entries = 64;
  static constexpr std::uint32_t no_key = ~std::uint32_t{0};  // All offsets must lie below this.

  // The cells, the keys and the count of misses.
  constexpr std::size_t bytes(std::size_t cell_bytes) const {
    return entries * (width * cell_bytes + sizeof(no_key)) + sizeof(no_key);
  }
};

// A view of the table. S is the settings of an update of the array.
template <class T, class S>
struct row_cache {
  T* memory;
  cache_geometry size;

  // Each of the block's threads calls the next three, with its own number.

  FLOATOMIC_FUNCTION void clear(int thread, int threads, const T& blank) const {
    for (int i = thread; i < entry_count() * size.width; i += threads) cells()[i] = blank;
    forget_keys(thread, threads);
  }

  // Calls `flush(offset, total)` for each cell of each claimed entry, and makes the cell blank.
  template <class Flush>
  FLOATOMIC_FUNCTION void drain(int thread, int threads, std::int64_t stride, const T& blank,
                                Flush flush) const {
    for (int i = thread; i < entry_count() * size.width; i += threads) {
      const int entry = i / size.width, column = i % size.width;
      const std::uint32_t key = keys()[entry];
      if (key == cache_geometry::no_key) continue;
      T& cell = cells()[column * entry_count() + entry];
      flush(key + column * stride, cell);
      cell = blank;
    }
  }

  FLOATOMIC_FUNCTION void forget_keys(int thread, int threads) const {
    for (int i = thread; i < entry_count(); i += threads) keys()[i] = cache_geometry::no_key;
    if (thread == 0) *misses() = 0;
  }

  // By now the misses have cost more than a drain would.
  FLOATOMIC_FUNCTION bool is_stale() const { return *misses() >= 2 * size.entries; }

  // Updates the row at `offset` of the array, here or there. Row is like scratch_row, and at most
  // as wide as an entry.
  template <class Row>
  FLOATOMIC_FUNCTION void update(T* array, std::uint32_t offset, std::int64_t stride,
                                 Row row) const {
    int entry = missed;
    if constexpr (std::is_void_v<lanes>) {
      entry = find_entry(offset);
      if (entry == missed) count_misses(1);
    } else {
      const meeting<lanes> met{lanes::bare_active(), lanes::id()};
      // Lanes in order share requests to the array, and would only fill the table.
      const bool passes_by = detail::are_in_order(met, offset);
      if (!row.fold(met, array + offset, stride, passes_by)) entry = folded_away;
      if (!passes_by) {
        if (entry == missed) entry = find_entry(offset);
        // The lanes have parted in find_entry, so their mask is read anew (base/lanes.hpp). Lanes
        // that are here for another table make the count wrong, which costs only time.
        const auto missers = lanes::ballot(lanes::bare_active(), entry == missed);
        if (missers != 0 && met.id == lanes::highest(missers)) count_misses(lanes::count(missers));
      }
    }
    if (entry == missed) row.update_array(array + offset, stride);
    if (entry >= 0) row.update(memory + entry, entry_count());
  }

 private:
  using P = active_primitives<S>;
  using lanes = typename P::lanes;
  using in_block = typename S::template with<block_scope>;

  static constexpr int missed = -1, folded_away = -2;  // In place of an entry.

  FLOATOMIC_FUNCTION int entry_count() const { return static_cast<int>(size.entries); }

  // Column by column, so that the lanes of a warp use different banks.
  FLOATOMIC_FUNCTION T* cells() const { return memory; }
  FLOATOMIC_FUNCTION std::uint32_t* keys() const {
    return reinterpret_cast<std::uint32_t*>(cells() + entry_count() * size.width);
  }
  FLOATOMIC_FUNCTION std::uint32_t* misses() const { return keys() + size.entries; }

  // A line of rows starts at a bucket given by Fibonacci hashing, and runs on from there.
  FLOATOMIC_FUNCTION std::uint32_t bucket_of(std::uint32_t key) const {
    constexpr std::uint32_t rows_in_line = 16;
    const std::uint32_t row = key >> size.shift, hash = row / rows_in_line * 0x9e3779b1U;
    const std::uint32_t starts = size.entries / 2 - rows_in_line + 1;
    return static_cast<std::uint32_t>(word64{hash} * starts >> 32) + row % rows_in_line;
  }

  FLOATOMIC_FUNCTION int find_entry(std::uint32_t key) const {
    const auto first = static_cast<int>(2 * bucket_of(key));
    std::uint32_t* const ways = keys() + first;
    std::uint32_t owners[] = {owner_of(ways), owner_of(ways + 1)};
    // The second way is claimed only after the first.
    if (owners[1] == cache_geometry::no_key && owners[0] != key) {
      if (owners[0] == cache_geometry::no_key) owners[0] = claim(ways, key);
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
      found = P::compare_exchange_scratch(way, cache_geometry::no_key, key);
    } else {
      found = P::template compare_exchange<in_block>(way, cache_geometry::no_key, key);
    }
    return found == cache_geometry::no_key ? key : found;
  }

  FLOATOMIC_FUNCTION void count_misses(int count) const {
    detail::add_in_scratch<S>(misses(), static_cast<std::uint32_t>(count));
  }
};

}  // namespace floatomic::detail
