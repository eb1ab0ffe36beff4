// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations.hpp>
#include <floatomic/detail/scatter/options.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// Where the parts of a tile (tile.hpp) lie in a block's scratch memory. The host plans this, and
// each block puts it at the start of the tile, where the senders read it.
namespace floatomic::detail {

// A launch finds its arrays only when the program runs, so their types are values.
enum class number_kind : std::uint8_t { real32, real64, integer32, integer64 };

template <class Number>
inline constexpr number_kind kind_of_number =
    is_float_or_double<Number>
        ? (sizeof(Number) == 4 ? number_kind::real32 : number_kind::real64)
        : (sizeof(Number) == 4 ? number_kind::integer32 : number_kind::integer64);

struct alignas(16) tile_layout {
  static constexpr std::uint32_t no_key = ~std::uint32_t{0};  // All offsets lie below this.
  static constexpr std::uint8_t no_skew = 31;

  void* array = nullptr;
  std::uint32_t size = 0;      // Dense: the array's span. Hashed: the entries, a multiple of 4.
  std::uint32_t stride = 1;    // Between the cells of a row, in the array.
  std::uint32_t distance = 0;  // From the tile to the end of the scratch memory. 0 if it has none.
  number_kind kind = number_kind::real64;
  bool is_coarse = false;
  std::uint8_t copies = 0;  // A power of 2 in a dense tile, and 0 in a hashed one.
  std::uint8_t width = 1;   // Of the widest row.
  // Dense: a spare slot follows every 2^shift cells, so that rows start in different banks.
  // Hashed: the offsets of neighbouring rows differ by 2^shift or a little more.
  std::uint8_t shift = no_skew;

  FLOATOMIC_FUNCTION bool is_dense() const { return copies > 0; }

  // The copies of a cell lie side by side, so that the lanes of a warp use different banks.
  FLOATOMIC_FUNCTION std::uint32_t dense_slot(std::uint32_t offset) const {
    return (offset + (offset >> shift)) * copies;
  }

  FLOATOMIC_FUNCTION std::uint32_t slots() const {
    return is_dense() ? dense_slot(size) : size * width;
  }

  std::size_t number_bytes() const {
    return kind == number_kind::real32 || kind == number_kind::integer32 ? 4 : 8;
  }

  // This layout, the slots, and in a hashed tile the keys and the count of misses.
  std::size_t bytes() const {
    const std::size_t exact = sizeof(tile_layout) + slots() * number_bytes() +
                              (is_dense() ? 0 : (size + 1) * sizeof(no_key));
    return (exact + alignof(tile_layout) - 1) / alignof(tile_layout) * alignof(tile_layout);
  }
};

// An array that could have a tile. It counts in numbers, of which a struct has several.
struct tile_request {
  tile_layout layout;  // With all that does not depend on the plan.
  std::int64_t span = 0, columns = 1;
  scatter_options options;
};

inline constexpr int most_tiles = 4;  // In one kernel.
inline constexpr std::uint32_t fewest_tile_entries = 64;

// A kernel's tiles, and its points. Block b begins at point b * spacing. In each round its threads
// take neighbouring points, and then move on by `step`.
struct block_plan {
  tile_layout tiles[most_tiles];
  int tile_count = 0;
  int threads = 0, blocks = 0, rounds = 0;
  std::int64_t points = 0, spacing = 0, step = 0;
  std::uint32_t scratch_bytes = 0;
  bool has_hashed = false;

  const tile_layout* tile_for(const void* array) const {
    for (int i = 0; i < tile_count; ++i) {
      if (tiles[i].array == array) return &tiles[i];
    }
    return nullptr;
  }
};

}  // namespace floatomic::detail
