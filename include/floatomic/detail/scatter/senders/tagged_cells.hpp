// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/update.hpp>
#include <floatomic/detail/exact/bins.hpp>

#include <cstdint>

// A binned sum (exact/bins.hpp) of any scale that many threads may add to at once.
//
// Problem. Which bins a cell keeps changes as terms arrive, and no atomic changes all its words.
//
// Idea. Let each word carry its own name. Bin b lives in slot b mod 3, under the *tag* b / 3. A
// word is its tag, in the highest four bits, plus a signed sum. A higher tag replaces a lower one,
// by CAS. A CAS loop crawls where threads meet, so an amount with the word's tag is simply added.
// If the tag has risen meanwhile, that amount is a *stray*, and is subtracted again.
//
// Invariant. Tags only rise. A word holds the amounts of its tag, and at most one stray for each
// call that is under way. It is emptied past 2^58, and a small amount is at most 2^38, so fewer
// than 2^20 threads cannot take it into the tag at 2^59.
//
// Cost. 48 bytes, as a slot has a low and a high word, and up to two loads and atomics for a digit.
namespace floatomic::detail {

template <class S>
struct tagged_cell {
  static constexpr int word_count = 2 * kept_bins;
  static constexpr int most_bits = 96;  // Of a bin's sum.

  word64* words;  // Zeros are a blank cell.

  // False if the bin is full.
  FLOATOMIC_INLINED bool add(int bin, const bin_sum& amount) const {
    if (!amount.fits_in(most_bits + 1)) return false;
    auto rest = static_cast<std::int64_t>(amount.at[0] % most_small);
    auto high = static_cast<std::int64_t>(amount.bits_from(low_bits));
    FLOATOMIC_KEEP_ROLLED
    for (int i = 0; i < 2 && (i == 0 || rest != 0); ++i, high = 0)
      rest = high + add_to(words + 2 * (bin % kept_bins) + i, bin / kept_bins, rest);
    return rest == 0;
  }

  // Adding 0 to these, which lie above every number's, notes plus and minus infinity.
  static constexpr int first_infinite_bin = 45;

  // For use between kernels.
  FLOATOMIC_FUNCTION void read_into(binned_sum& sum) const {
    FLOATOMIC_KEEP_ROLLED
    for (int i = 0; i < word_count; ++i) {
      const int tag = tag_in(words[i]);
      if (tag == infinite_tag) sum.flags |= 1U << i / 2;
      if (tag == infinite_tag || tag == 0) continue;
      sum.add_to_bin(kept_bins * tag + i / 2,
                     as_bin_sum(sum_in(words[i])).shifted<2>(i % 2 * low_bits));
    }
  }

 private:
  using P = active_primitives<S>;
  static constexpr int sum_bits = 60, low_bits = 38, infinite_tag = first_infinite_bin / kept_bins;
  static constexpr std::int64_t most_small = std::int64_t{1} << low_bits;
  static constexpr std::int64_t full = std::int64_t{1} << (most_bits - low_bits);

  static FLOATOMIC_FUNCTION int tag_in(word64 word) {
    return static_cast<int>((word + (word64{1} << (sum_bits - 1))) >> sum_bits);
  }
  static FLOATOMIC_FUNCTION std::int64_t sum_in(word64 word) {
    return static_cast<std::int64_t>(word << (64 - sum_bits)) >> (64 - sum_bits);
  }

  struct settling {
    int tag;
    std::int64_t amount, *excess;

    FLOATOMIC_FUNCTION bool operator()(word64& word) const {
      const word64 old = word;
      *excess = 0;
      if (tag_in(old) > tag) return false;
      const std::int64_t sum = amount + (tag_in(old) == tag ? sum_in(old) : 0);
      if (sum > full || sum < -full) *excess = sum >> low_bits;
      word =
          (static_cast<word64>(tag) << sum_bits) + static_cast<word64>(sum - *excess * most_small);
      return word != old;
    }
  };

  // Gives what it took out of a full word, in units of the next.
  static FLOATOMIC_INLINED std::int64_t add_to(word64* word, int tag, std::int64_t amount) {
    const bool is_small = -most_small <= amount && amount <= most_small;
    std::int64_t excess = 0;
    word = P::in_global(word);
    const word64 seen = detail::cas_loop_from<P, S>(word, detail::load_word<P, S>(word),
                                                    settling{tag, is_small ? 0 : amount, &excess});
    if (!is_small || amount == 0 || tag_in(seen) > tag) return excess;
    // The word may be replaced before a subtraction. Then that is the stray, and so on.
    for (int meant_for = -1; meant_for != tag; amount = -amount) {
      using Call = update_call<add_op, typename S::template with<direct>, true>;
      meant_for = tag;
      tag = tag_in(commit_in_global<Call>{}(word, static_cast<word64>(amount)));
    }
    return excess;
  }
};

}  // namespace floatomic::detail
