// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/bins.hpp>

#include <cstdint>

// Some neighbouring pairs of one window (senders/binned_cells.hpp), summed over the host's copies.
//
// Problem. With many threads, the copies are far larger than the cache, and mostly zeros where
// threads have touched a piece only here and there.
//
// Idea. Read each copy in order, pass by its empty cache lines, and empty the others while they are
// in the cache. The low and the high 32 bits of the words are summed apart, so that nothing wraps.
namespace floatomic::detail {

// A pair's words. Their type tells the compiler that an update changes nothing else.
enum class private_word : word64 {};

template <int Capacity>
class gathered_pairs {
 public:
  // Adds the `count` pairs at `words` to its sums number `first` and up. If it `empties`, it leaves
  // zeros in their place.
  __attribute__((noinline)) void add(private_word* words, std::int64_t first, std::int64_t count,
                                     bool empties) {
    constexpr int in_a_line = 4;
    if (is_empty_) __builtin_memset(sums_, 0, sizeof(sums_));
    is_empty_ = false;
    std::int64_t i = 0;
    for (; i + in_a_line <= count; i += in_a_line) {
      // For the next call, as the hardware does not prefetch from so many copies at once.
      __builtin_prefetch(words + 2 * (i + Capacity), 1);
      take<in_a_line>(words + 2 * i, sums_ + first + i, empties);
    }
    for (; i < count; ++i) take<1>(words + 2 * i, sums_ + first + i, empties);
  }

  __attribute__((always_inline)) void read_into(binned_sum& sum, word64 bin, std::int64_t i) const {
    if (is_empty_) return;
    sum.add_window(static_cast<int>(bin), sums_[i].marks != 0, sums_[i].of[0].whole(),
                   sums_[i].of[1].whole());
  }

 private:
  static constexpr word64 low_half = 0xffffffff;

  // The sum of some words, less their marks, is high * 2^32 + low. The words count in twos, so
  // `whole` halves that. With a `bin_sum` instead, gathering full copies takes a tenth longer.
  struct halves {
    word64 low;
    std::int64_t high;

    bin_sum whole() const {
      const std::int64_t upper = high + static_cast<std::int64_t>(low >> 32);
      return {{static_cast<word64>(upper) << 31 | (low & low_half) >> 1,
               static_cast<word64>(upper >> 33)}};
    }
  };
  struct pair_sums {
    halves of[2];
    word64 marks;
  };

  template <int Pairs>
  static __attribute__((always_inline)) void take(private_word* words, pair_sums* sums,
                                                  bool empties) {
    word64 any = 0;
    for (int i = 0; i < 2 * Pairs; ++i) any |= static_cast<word64>(words[i]);
    if (any == 0) return;
    for (int i = 0; i < 2 * Pairs; ++i) {
      const auto word = static_cast<word64>(words[i]);
      sums[i / 2].of[i % 2].low += word & (low_half - 1);
      sums[i / 2].of[i % 2].high += static_cast<std::int64_t>(word) >> 32;
      if (i % 2 == 0) sums[i / 2].marks |= word;
    }
    for (int i = 0; i < 2 * Pairs && empties; ++i) words[i] = {};
  }

  pair_sums sums_[Capacity];
  bool is_empty_ = true;
};

}  // namespace floatomic::detail
