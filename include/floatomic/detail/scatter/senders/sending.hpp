// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// What the host tells a GPU's kernel about its senders, and how much scratch memory those take.
namespace floatomic::detail {

enum class sender : std::uint32_t {
  folded,  // An ordinary atomic, for which the lanes first look for shared cells.
  direct,  // One without that look. The blocks may take turns among copies of the array.
  queue,
  tile
};

// What a launch that is compiled for one sender is known by (send.hpp). Others mostly have 1.
FLOATOMIC_FUNCTION constexpr unsigned mark_of(sender kind) {
  return static_cast<unsigned>(kind) + 1;
}

inline constexpr std::uint32_t scratch_unit = 16;

// How one array's updates travel. A sender gets one word, as each further one would take a register
// throughout the kernel.
struct sending {
  sender kind = sender::folded;
  // A queue's `queue_format`, a tile's distance, or the cells of each spread copy. A *distance*
  // runs from a sender's part of the scratch memory to the end of that memory.
  std::uint32_t word = 0;
};

struct queue_format {
  static constexpr int inverse_bits = 14;
  static constexpr std::uint32_t farthest = (1 << 13) - 1;

  std::uint32_t slots : 4;
  std::uint32_t distance_in_units : 13;
  std::uint32_t merges : 1;
  std::uint32_t inverse : inverse_bits;  // Just above 1 / slots, which spares a division.

  static queue_format of(std::uint32_t slots, std::uint32_t distance, bool merges) {
    constexpr std::uint32_t mask = (1 << inverse_bits) - 1;
    return {slots & 15, distance / scratch_unit & farthest, merges, (mask / slots + 1) & mask};
  }
};

// The number that senders take a T apart into. It is void if they cannot serve that operation.
template <class Op, class T>
constexpr auto* sent_number() {
  constexpr bool is_sum = std::is_same_v<Op, add_op>;
  if constexpr (is_float_or_double<T> || (is_integer<T> && (sizeof(T) == 4 || sizeof(T) == 8))) {
    return static_cast<std::conditional_t<is_sum || Op::selects, T, void>*>(nullptr);
  } else if constexpr (is_sum && add_op::kind_of<T> == kind::memberwise &&
                       sub_op::kind_of<T> == kind::memberwise) {
    constexpr bool fits = is_float_or_double<member_of<T>> && member_count<T> <= 4 &&
                          sizeof(T) == sizeof(members_of<T>);
    return static_cast<std::conditional_t<fits, member_of<T>, void>*>(nullptr);
  } else {
    return static_cast<void*>(nullptr);
  }
}
template <class Op, class T>
using number_sent_for = std::remove_pointer_t<decltype(sent_number<Op, T>())>;

// Senders know a cell by the low word of its address, which tells those of so many bytes apart.
inline constexpr std::size_t largest_sent_array = (std::size_t{1} << 31) - 4096;
inline constexpr std::uint32_t cells_in_line = 8, spread_copies = 8;

// A tile sums floats as integers (tile_cells.hpp), which are a word longer.
template <class Op, class Number>
inline constexpr bool sums_in_integers = std::is_same_v<Op, add_op> && is_float_or_double<Number>;

// Of a key and its cells.
FLOATOMIC_FUNCTION constexpr std::size_t line_words(std::size_t cell_bytes, std::size_t alignment) {
  return (alignment + cells_in_line * cell_bytes) / 4;
}

template <class Op, class Number>
inline constexpr std::size_t line_words_for =
    sums_in_integers<Op, Number> ? line_words(sizeof(Number) + 4, 4)
                                 : line_words(sizeof(Number), sizeof(Number));

inline constexpr std::size_t binned_line_words = 5 * cells_in_line;  // See term_tile.hpp.

// Only a reproducible sum needs its size.
struct whole_array {
  void* data = nullptr;
  std::int64_t cells = 0;
};

// A launch finds its arrays only when the program runs. So a sender that holds updates back leaves
// the code that knows their types in its scratch memory.
using drain_function = void (*)(std::uint32_t word, whole_array array);

struct alignas(scratch_unit) tile_format {
  std::uint32_t scale = 0;  // The block sets this (tile_cells.hpp, term_tile.hpp).
  std::uint32_t lines = 0, multiplier = 0;
  // What each lane adds to the hash, to find its copy of a tiny array.
  std::uint32_t lane_turn = 0;
};

// It stands before a tile's lines.
struct tile_header {
  tile_format format;
  whole_array array;
  drain_function drain;
  std::uint32_t bytes;  // With all that follows.
};

// It stands before a thread's slots.
struct queue_header {
  std::uint32_t taken;
  pack<std::uint32_t, 2> drain;
};

// Of one thread. An odd length puts the lanes in different banks.
FLOATOMIC_FUNCTION constexpr std::uint32_t queue_words(std::uint32_t slots,
                                                       std::uint32_t number_bytes) {
  return (std::uint32_t{sizeof(queue_header)} / 4 + slots * (1 + number_bytes / 4)) | 1U;
}

inline constexpr int most_sent_arrays = 4;  // In one kernel.

// A kernel's senders, and its points. Block b begins at point b * spacing. In each round a thread
// takes `run` consecutive points, and the block then moves on by `step`.
struct block_plan {
  struct part {
    whole_array array;
    sending how;
    std::uint32_t distance = 0, bytes = 0, queue_words = 0;
    tile_format tile;
  } parts[most_sent_arrays];
  // The one sender that its blocks are for. It is `folded` if the kernel needs no blocks of ours.
  sender kind = sender::folded;
  int threads = 0, blocks = 0, rounds = 1, run = 1;  // The last is a power of 2.
  std::int64_t points = 0, spacing = 0, step = 0;
  std::uint32_t scratch_bytes = 0;
};

}  // namespace floatomic::detail
