// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/options.hpp>
#include <floatomic/detail/scatter/senders/sending.hpp>

#include <cstdint>
#include <type_traits>

// The ways in which a GPU can run a kernel's updates, in the order in which they are tried. Their
// numbers are from an H200.
namespace floatomic::detail {

enum class way : unsigned {
  folded,
  tile_2,  // Each thread takes so many consecutive points.
  direct,
  tile_4,
  tile_8,
  lasting_tile,
  large_tile_4,
  tile_1,
  copied_queue,
  queue,
  second_copied_queue,  // These have other numbers of slots.
  second_queue,
  third_copied_queue,
  third_queue,
  merging_queue,
  copy,
  spread,
  count
};

struct way_facts {
  gpu_method family;
  sender sends;
  std::uint32_t copies = 0;  // Row-major ones, which stand in for the array.
  int run = 1;               // Of consecutive points for a thread. 0 for blocks that last.
  int variant = 0;           // Picks a tile's lines, or a queue's slots, from tuning.hpp.
  bool merges = false;
};

inline constexpr way_facts facts_of_ways[] = {
    {gpu_method::folded, sender::folded},
    {gpu_method::tile, sender::tile, 0, 2},
    {gpu_method::direct, sender::direct},
    {gpu_method::tile, sender::tile, 0, 4},
    {gpu_method::tile, sender::tile, 0, 8},
    {gpu_method::tile, sender::tile, 0, 0, 1},
    {gpu_method::tile, sender::tile, 0, 4, 1},
    {gpu_method::tile, sender::tile, 0, 1},
    {gpu_method::row_major_copy, sender::queue, 1},
    {gpu_method::queue, sender::queue, 0},
    {gpu_method::row_major_copy, sender::queue, 1, 1, 1},
    {gpu_method::queue, sender::queue, 0, 1, 1},
    {gpu_method::row_major_copy, sender::queue, 1, 1, 2},
    {gpu_method::queue, sender::queue, 0, 1, 2},
    {gpu_method::queue, sender::queue, 0, 1, 0, true},
    {gpu_method::row_major_copy, sender::direct, 1},
    {gpu_method::spread_copies, sender::direct, spread_copies}};

inline constexpr int way_count = static_cast<int>(way::count);
static_assert(std::extent_v<decltype(facts_of_ways)> == way_count);

inline const way_facts& facts_of(way one) { return facts_of_ways[static_cast<int>(one)]; }

inline const char* method_name(gpu_method method) {
  const char* const names[] = {"automatic",      "folded", "direct",       "queue",
                               "row_major_copy", "tile",   "spread_copies"};
  return names[static_cast<int>(method)];
}

// A set of them, with a bit for each.
using ways = unsigned;
inline constexpr ways all_ways = (1U << way_count) - 1;

constexpr ways only(way one) { return 1U << static_cast<unsigned>(one); }

inline ways ways_of(gpu_method family) {
  ways found = 0;
  for (int i = 0; i < way_count; ++i) {
    if (family == gpu_method::automatic || facts_of_ways[i].family == family) found |= 1U << i;
  }
  return found;
}

}  // namespace floatomic::detail
