// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>
#include <floatomic/detail/scatter/tuning.hpp>

#include <cstdint>

// The terms of a reproducible sum that a host thread has yet to add to its copy.
//
// Problem. A term takes some thirty instructions, so a processor sees only a few ahead, and waits
// for each cell that is not in its cache.
//
// Idea. The kernel only notes a term's cell and bits. When the batch is full, a loop of its own
// adds them, and asks early for the cells that are to come. The order of terms changes no bit.
//
// Cost. Six more instructions for a term, which that loop's free registers win back.
namespace floatomic::detail {

// Its numbers have types of their own, which tells the compiler that they alias nothing.
struct term_batch {
  static constexpr int capacity = tuning::host::batched_terms;
  static constexpr int lookahead = tuning::host::prefetched_terms;
  enum class counter : std::int64_t {};
  enum class entry : word64 {};

  std::int64_t plane_bytes;  // Of the copy, from one to the next.
  counter taken;
  entry places[capacity + lookahead], bits[capacity];

  // Whether it is now full.
  __attribute__((always_inline)) bool add(std::int64_t place, word64 its_bits) {
    const auto number = static_cast<std::int64_t>(taken);
    places[number] = static_cast<entry>(place);
    bits[number] = static_cast<entry>(its_bits);
    taken = static_cast<counter>(number + 1);
    return number + 1 == capacity;
  }

  bool is_empty() const { return taken == counter{}; }

  // Calls `use(place, bits, a later place)` for each term, and forgets them. Near the end, the
  // later places are left over from earlier batches.
  template <class Use>
  __attribute__((always_inline)) void hand_over(const Use& use) {
    const auto count = static_cast<std::int64_t>(taken);
    taken = {};
    for (std::int64_t i = 0; i < count; ++i) {
      use(static_cast<std::int64_t>(places[i]), static_cast<word64>(bits[i]),
          static_cast<std::int64_t>(places[i + lookahead]));
    }
  }
};

}  // namespace floatomic::detail
