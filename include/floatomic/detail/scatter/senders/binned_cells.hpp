// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/update.hpp>
#include <floatomic/detail/exact/tagged_bin.hpp>
#include <floatomic/detail/scatter/senders/digit_lanes.hpp>

#include <cstdint>

namespace floatomic::detail {

struct alignas(32) binned_slots {
  word64 at[kept_bins];
};

// Adds floats to binned sums (exact/bins.hpp) from many threads at once.
//
// Problem. A cell has four tagged slots (exact/tagged_bin.hpp), and a digit may be added to one
// only if the tags agree. A CAS loop would ensure that, but crawls where threads meet.
//
// Idea. Add first, and look at the old value afterwards. The tags nearly always agreed. If not:
//  - The slot's tag was lower. Replace the word by CAS, which also wipes out the stray digit.
//  - The slot's tag was higher. The digit is not wanted, so subtract it again.
// Whoever finds a slot nearly full moves most of its sum to a second, narrower slot for carries.
//
// Invariant. Tags only rise. A slot and its carries hold the digits of their tag, and at most one
// stray amount for each call that is under way. That is below 2^37, or a total of folded digits
// that are each below 2^32. So 2^20 threads cannot take a sum from 2^55, where it counts as nearly
// full, into the tag at 2^58.
//
// Cost. Up to three atomic adds on one 32-byte sector, and 48 bytes for a cell. The 16 of them that
// hold carries lie apart, and are not touched until a cell has had 2^22 terms.
template <class Real, class S = settings<>>
struct binned_cells {
  static constexpr int words_for_cell = kept_bins + kept_bins / 2;

  word64* words;  // All slots, then all carries, and then the status.
  std::int64_t count;

  FLOATOMIC_FUNCTION word64* status() const { return words + words_for_cell * count; }

  FLOATOMIC_FUNCTION void add(std::int64_t index, Real x) const { add_term(*this, index, x); }

  FLOATOMIC_FUNCTION void add(std::int64_t index, const binned_sum& sum) const {
    add_sum(*this, index, sum);
  }

  FLOATOMIC_FUNCTION void add(std::int64_t index, const bin_total& total) const {
    constexpr std::int64_t highs_in_carry = carry_unit >> bin_bits;
    note(index, total.flags);
    for (int i = 0; i < kept_bins && total.top != 0; ++i) {
      const place to = place_of(index, total.top - i);
      settle(to, total.low[i] + total.high[i] % highs_in_carry * (std::int64_t{1} << bin_bits));
      carry(to, total.high[i] / highs_in_carry);
    }
  }

  FLOATOMIC_FUNCTION void add_to_bin(std::int64_t index, int bin, std::int64_t amount) const {
    add_amount(place_of(index, bin), amount);
  }

  // For use between kernels.
  FLOATOMIC_FUNCTION bin_total read(std::int64_t index) const {
    const binned_slots cell = reinterpret_cast<const binned_slots*>(words)[index];
    bin_total total;
    for (int i = 0; i < kept_bins; ++i) {
      const int tag = slot::tag_in(cell.at[i]);
      if (tag == infinite_tag) total.flags |= 1U << i;
      if (tag != 0 && kept_bins * tag + i > total.top) total.top = kept_bins * tag + i;
    }
    if (total.flags != 0) total.top = 0;
    if (total.top == 0) return total;
    const bool may_carry = (*status() & has_carries) != 0;
    for (int i = 0; i < kept_bins; ++i) {
      const place from = place_of(index, total.top - i);
      word64 word = 0;
      for (int j = 0; j < kept_bins; ++j) word = j == from.number % kept_bins ? cell.at[j] : word;
      if (slot::tag_in(word) != from.tag) continue;
      total.set(i, slot::sum_in(word));
      if (may_carry && carry_slot::tag_in(*carries(from)) == from.tag)
        total.high[i] += carry_slot::sum_in(*carries(from)) * (carry_unit >> bin_bits);
    }
    return total;
  }

  FLOATOMIC_FUNCTION void report(unsigned flags) const {
    if ((detail::load_cached_word<P, S>(status()) & flags) == flags) return;
    detail::update<or_op, false, typename S::template with<direct>>(P::in_global(status()),
                                                                    word64{flags});
  }

  FLOATOMIC_FUNCTION void report_if_huge(int bin) const {
    if (detail::can_overflow<Real>(bin)) report(has_huge_terms);
  }

 private:
  using P = active_primitives<S>;
  using slot = tagged_bin<word64>;
  using carry_slot = tagged_bin<std::uint32_t>;
  using term = binned_term<Real>;
  static constexpr int nearly_full_bits = 55;
  static constexpr std::int64_t carry_unit = std::int64_t{1} << 54, most_carries = 1 << 22;
  static constexpr std::int64_t most_stray = std::int64_t{1} << 37;

  struct place {
    std::int64_t number;  // Of the slot, among those of all cells.
    int tag;
  };

  // The same for a key (digit_lanes.hpp), whose number counts from the start of its stretch.
  static FLOATOMIC_FUNCTION std::uint32_t number_in(std::uint32_t key) {
    return (key >> bin_number_bits) * kept_bins + key % kept_bins;
  }
  static FLOATOMIC_FUNCTION int tag_in(std::uint32_t key) {
    return static_cast<int>(key % (1 << bin_number_bits) / kept_bins);
  }

  // What an add found in its slot. A key and an old word of 0 stand for no add.
  struct reply {
    std::uint32_t key;
    std::int64_t amount;
    word64 old;

    FLOATOMIC_FUNCTION bool is_fine() const {
      return slot::is_within<nearly_full_bits>(old, tag_in(key));
    }
  };

  static FLOATOMIC_FUNCTION place place_of(std::int64_t index, int bin) {
    return {kept_bins * index + (bin & (kept_bins - 1)), bin >> 2};
  }

  FLOATOMIC_FUNCTION std::uint32_t* carries(place of) const {
    return reinterpret_cast<std::uint32_t*>(words + kept_bins * count) + of.number;
  }

  // The next few are not inlined, as a kernel may have dozens of calls. They call each other only
  // as their last step, since each level of calls would cost a GPU's threads more registers.

  static __attribute__((noinline)) FLOATOMIC_FUNCTION void add_term(binned_cells cells,
                                                                    std::int64_t index, Real x) {
    if (!term::is_normal(x)) {
      if (detail::magnitude_bits(x) != 0) add_unusual(cells, index, x);
      return;
    }
    const std::int64_t first_cell = index & -cells_in_stretch;
    word64* const stretch = cells.words + kept_bins * first_cell;
    const auto share =
        detail::share_digits<typename P::lanes>(stretch, keyed(index - first_cell, x));

    // All adds are under way before the first reply is needed.
    pack<reply, term::length> replies;
    FLOATOMIC_UNROLL
    for (int i = 0; i < term::length; ++i) {
      const auto [key, amount, is_wanted] = share.at[i];
      replies.at[i] = {is_wanted ? key : 0, amount, 0};
      if (is_wanted) replies.at[i].old = fetch_add(stretch + number_in(key), amount);
    }
    bool are_fine = true;
    for (const reply& one : replies.at) are_fine &= one.is_fine();
    if (!are_fine) repair_all(cells, first_cell, replies);
  }

  static __attribute__((noinline)) FLOATOMIC_FUNCTION void repair_all(
      binned_cells cells, std::int64_t first_cell, pack<reply, term::length> replies) {
    // Each lane moves on to its own next repair, so that a warp makes few rounds.
    unsigned left = 0;
    for (int i = 0; i < term::length; ++i) left |= replies.at[i].is_fine() ? 0 : 1U << i;
    for (; left != 0; left &= left - 1) {
      const reply one = detail::pick(replies, (left & 1U) != 0 ? 0 : (left & 2U) != 0 ? 1 : 2);
      cells.repair({kept_bins * first_cell + number_in(one.key), tag_in(one.key)}, one.amount,
                   one.old);
    }
  }

  static __attribute__((noinline)) FLOATOMIC_FUNCTION void add_unusual(binned_cells cells,
                                                                       std::int64_t index, Real x) {
    binned_sum alone;
    alone.add(x);
    add_sum(cells, index, alone);
  }

  static __attribute__((noinline)) FLOATOMIC_FUNCTION void add_sum(binned_cells cells,
                                                                   std::int64_t index,
                                                                   binned_sum sum) {
    // Not by from_bytes: for AVX-512, GCC 12 would make that an argument of 256 bits, and crash.
    pack<std::int64_t, kept_bins> bins;
    for (int i = 0; i < kept_bins; ++i) bins.at[i] = sum.bins[i];
    FLOATOMIC_KEEP_ROLLED
    for (int i = 0; i < kept_bins && sum.top != 0; ++i) {
      // Even an empty top bin says how far down the cell reaches.
      const std::int64_t amount = detail::pick(bins, i);
      if (i == 0 || amount != 0) cells.add_amount(place_of(index, sum.top - i), amount);
    }
    cells.note(index, sum.flags);
  }

  static FLOATOMIC_FUNCTION keyed_term<term::length> keyed(std::int64_t in_stretch, Real x) {
    const term cut = term::of_normal(detail::from_bytes<Real>(detail::magnitude_bits(x)));
    keyed_term<term::length> made;
    made.key_and_sign = static_cast<std::uint32_t>(in_stretch << bin_number_bits | cut.top) |
                        std::uint32_t{detail::has_sign_bit(x)} << 31;
    for (int i = 0; i < term::length; ++i)
      made.magnitudes.at[i] = static_cast<std::uint32_t>(cut.digits[i]);
    return made;
  }

  FLOATOMIC_FUNCTION void add_amount(place to, std::int64_t amount) const {
    if (amount <= -most_stray || amount >= most_stray) return settle(to, amount);
    const word64 old = fetch_add(to, amount);
    if (!slot::is_within<nearly_full_bits>(old, to.tag)) repair(to, amount, old);
  }

  FLOATOMIC_FUNCTION word64 fetch_add(place to, std::int64_t amount) const {
    return fetch_add(words + to.number, amount);
  }

  // The words are the library's, and so in global memory. The caller has folded already.
  static FLOATOMIC_FUNCTION word64 fetch_add(word64* word, std::int64_t amount) {
    using Call = update_call<add_op, typename S::template with<direct>, true>;
    return commit_in_global<Call>{}(word, static_cast<word64>(amount));
  }

  // The amount was added to a slot that held `old`.
  FLOATOMIC_FUNCTION void repair(place to, std::int64_t amount, word64 old) const {
    if (slot::tag_in(old) < to.tag) {
      for (word64 seen = old + static_cast<word64>(amount); slot::tag_in(seen) < to.tag;) {
        const word64 found = detail::compare_exchange_word<P, S>(P::in_global(words + to.number),
                                                                 seen, slot::of(to.tag, amount));
        if (found == seen) return report_if_huge(bin_at(to));
        seen = found;
      }
      old = fetch_add(to, amount);  // Another thread's replacement has wiped out the first.
    }
    // The slot may be replaced before the subtraction. Then that is the stray amount, and so on.
    for (int meant_for = to.tag; slot::tag_in(old) != meant_for;) {
      meant_for = slot::tag_in(old);
      old = fetch_add(to, amount = -amount);
    }
    if (const int tag = slot::tag_in(old); !slot::is_within<nearly_full_bits>(old, tag))
      settle({to.number, tag}, 0);
  }

  static FLOATOMIC_FUNCTION int bin_at(place at) {
    return kept_bins * at.tag + static_cast<int>(at.number % kept_bins);
  }

  struct settling {
    int tag;
    std::int64_t amount, *carried;

    FLOATOMIC_FUNCTION bool operator()(word64& word) const {
      const word64 old = word;
      *carried = 0;
      if (slot::tag_in(old) > tag) return false;
      const std::int64_t sum = amount + (slot::tag_in(old) == tag ? slot::sum_in(old) : 0);
      *carried = sum / carry_unit;
      word = slot::of(tag, sum % carry_unit);
      return word != old;
    }
  };

  // Adds an amount that is too large to risk, and leaves the slot far from full.
  FLOATOMIC_FUNCTION void settle(place to, std::int64_t amount) const {
    std::int64_t carried = 0;
    detail::cas_loop<P, S>(P::in_global(words + to.number),
                           settling{to.tag, amount % carry_unit, &carried});
    if (to.tag != infinite_tag) report_if_huge(bin_at(to));
    carry(to, carried + amount / carry_unit);
  }

  struct carrying {
    int tag;
    std::int64_t amount;
    bool* is_full;

    FLOATOMIC_FUNCTION bool operator()(std::uint32_t& word) const {
      const int found = carry_slot::tag_in(word);
      const std::int64_t sum = amount + (found == tag ? carry_slot::sum_in(word) : 0);
      *is_full = found <= tag && (sum > most_carries || sum < -most_carries);
      if (found > tag || *is_full) return false;
      word = carry_slot::of(tag, static_cast<std::int32_t>(sum));
      return true;
    }
  };

  FLOATOMIC_FUNCTION void carry(place to, std::int64_t amount) const {
    if (amount == 0) return;
    bool is_full = false;
    detail::cas_loop<P, S>(P::in_global(carries(to)), carrying{to.tag, amount, &is_full});
    report(has_carries | (is_full ? too_many : 0U));
  }

  FLOATOMIC_FUNCTION void note(std::int64_t index, unsigned flags) const {
    FLOATOMIC_KEEP_ROLLED
    for (int i = 0; i < 2 && flags != 0; ++i) {
      if ((flags >> i & 1U) != 0) settle({kept_bins * index + i, infinite_tag}, 0);
    }
    if ((flags & sum_errors) != 0) report(flags & sum_errors);
  }
};

}  // namespace floatomic::detail
