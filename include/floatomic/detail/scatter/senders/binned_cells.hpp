// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/sending.hpp>
#include <floatomic/detail/scatter/senders/tagged_cells.hpp>

#include <cstdint>
#include <type_traits>

// An array of binned sums (exact/bins.hpp) that many threads add to.
//
// Problem. A cell that can take any scale (tagged_cells.hpp) is wide, and slow to add to.
//
// Idea. Nearly all the terms of an array begin in one bin, or in one of two. So the array has two
// *windows*, one for an even bin and one for an odd, which the first such term to come claims. In a
// window, a cell is a *pair* of plain integers, for the upper and the lower digits. Only what no
// window takes *spills* into a tagged cell. Both keep each bin's own sum, so which bins were
// claimed changes no bit of the result.
//
// Invariants.
//  - A pair's words count in twos, and their lowest bits are marks.
//  - An upper word that was given something is never 0: whoever leaves it so sets its mark. So even
//    terms that cancel say how far down the cell reaches.
//  - Whoever makes a word wrap spills what that lost.
//  - The lower word of the first window is marked if the cell has spilled.
//
// Cost. A term is two adds on 16 bytes, whose old values are needed. Memory is cleared and read
// only in the windows that were claimed and the cells that spilled, of 80 bytes in all. It loses
// where many terms of an array lie more than 16 decades apart.
namespace floatomic::detail {

struct alignas(16) word_pair {
  word64 at[2];  // The upper word first.
};

using digit_words = pack<word64, 2>;  // They count in twos.

template <class Real>
FLOATOMIC_INLINED digit_words in_twos(Real x, int bin) {
  const auto [upper, lower] = easy_term<Real>::template digits_of<2>(x, bin).at;
  return {{static_cast<word64>(upper), static_cast<word64>(lower)}};
}

// It has a cache line to itself, so that reading it costs a GPU next to nothing.
struct binned_header {
  static constexpr int words = 16;

  word64 windows[2];    // The bin of each, or 0.
  word64 spilled_bins;  // A bit for each.
  word64 flags;
};

template <class S = settings<>>
struct binned_cells {
  static constexpr int words_for_cell = 4 + tagged_cell<S>::word_count;

  word64* words;  // The header, the two windows, and the tagged cells. Zeros are blank.
  std::int64_t count;

  static FLOATOMIC_INLINED binned_cells in(whole_array array) {
    return {static_cast<word64*>(array.data), array.cells};
  }

  FLOATOMIC_INLINED binned_header& header() const {
    return *reinterpret_cast<binned_header*>(words);
  }

  FLOATOMIC_INLINED word_pair* pair_at(int bin, std::int64_t index) const {
    return reinterpret_cast<word_pair*>(words + binned_header::words) + (bin & 1) * count + index;
  }

  // ---- Adding

  // Whether the bin has a window. It claims one that is free, if the bin is easy for the array's
  // type.
  template <class Real>
  FLOATOMIC_INLINED bool gets_window(int bin) const {
    word64 found = claimant_of(bin);
    if (__builtin_expect(found == static_cast<word64>(bin), 1)) return true;
    // A whole GPU begins at once, so one lane asks for the others.
    while (found == 0 && easy_term<Real>::is_easy(bin)) {
      if constexpr (!std::is_void_v<typename P::lanes>) {
        if (P::lanes::id() != P::lanes::highest(P::lanes::active())) {
          found = claimant_of(bin);
          continue;
        }
      }
      found = detail::compare_exchange_word<P, S>(window_of(bin), 0, static_cast<word64>(bin));
      if (found == 0) return true;
    }
    return found == static_cast<word64>(bin);
  }

  // The bins that have windows, as far as this thread has seen.
  FLOATOMIC_INLINED pack<int, 2> known_windows() const {
    return {{static_cast<int>(claimant_of(0)), static_cast<int>(claimant_of(1))}};
  }

  // Amounts, which count in twos, into words of the windows. A word may be null, and its amount
  // then anything. All the adds are under way before the first old value is needed.
  template <int Count>
  FLOATOMIC_INLINED void add_to_words(const pack<word64*, Count>& targets,
                                      const pack<word64, Count>& amounts) const {
    pack<word64, Count> olds;
    for (int i = 0; i < Count; ++i) {
      olds.at[i] = 1;
      if (targets.at[i] != nullptr)
        olds.at[i] =
            commit_in_global<update_call<add_op, unfolded, true>>{}(targets.at[i], amounts.at[i]);
    }
    bool are_fine = true;
    for (int i = 0; i < Count; ++i) {
      are_fine &= !detail::wraps(olds.at[i], amounts.at[i]);
      are_fine &= ((olds.at[i] + amounts.at[i]) | place_in_pair(targets.at[i])) != 0;
    }
    if (__builtin_expect(are_fine, 1)) return;
    unsigned wrapped = 0;  // Two bits for each: whether, and whether downward.
    for (int i = 0; i < Count; ++i) {
      if (targets.at[i] == nullptr) continue;
      if (place_in_pair(targets.at[i]) == 0) set_bits(targets.at[i], 1);
      if (detail::wraps(olds.at[i], amounts.at[i]))
        wrapped |= (amounts.at[i] >> 63 != 0 ? 3U : 1U) << 2 * i;
    }
    FLOATOMIC_KEEP_ROLLED
    for (int i = 0; wrapped != 0; ++i, wrapped >>= 2) {
      if (wrapped % 2 == 0) continue;
      const std::int64_t word = detail::pick(targets, i) - pair_at(0, 0)->at;
      const int window = word >= 2 * count ? 1 : 0;
      const auto bin = static_cast<int>(detail::load_word<P, S>(window_of(window)));
      spill_wrap((word >> 1) - window * count, bin - static_cast<int>(word & 1),
                 (wrapped & 2U) != 0);
    }
  }

  // `add_to_word(window's bin, which word, amount)` may have pairs of its own.
  template <class Real, class AddToWord>
  FLOATOMIC_FUNCTION void add(std::int64_t index, binned_sum sum, AddToWord add_to_word) const {
    FLOATOMIC_KEEP_ROLLED
    for (int i = 0; i < kept_bins && sum.top != 0; ++i) {
      const bin_sum amount = sum.bins[0];
      sum.bins[0] = sum.bins[1];
      sum.bins[1] = sum.bins[2];
      if (i > 0 && amount.is_zero()) continue;
      const int which = i > 0 ? 1 : 0, window = sum.top - i + which;
      if (amount.fits_in(63) && gets_window<Real>(window)) {
        add_to_word(window, which, 2 * amount.at[0]);
      } else {
        spill(index, sum.top - i, amount);
      }
    }
    FLOATOMIC_KEEP_ROLLED
    for (int i = 0; i < 2; ++i) {
      if ((sum.flags >> i & 1U) != 0) spill(index, tagged_cell<S>::first_infinite_bin + i, {});
    }
    if ((sum.flags & sum_errors) != 0) report(sum.flags & sum_errors);
  }

  // A term that has no window.
  template <class Real>
  FLOATOMIC_INLINED void spill_term(std::int64_t index, Real x) const {
    FLOATOMIC_KEEP_ROLLED
    for (int i = 0; i < 2; ++i) {
      const float_parts<Real> parts(x);
      if (parts.flags != 0 ? (parts.flags >> i & 1U) == 0 : parts.digits == 0) continue;
      const binned_term cut(parts);
      spill(index, parts.flags != 0 ? tagged_cell<S>::first_infinite_bin + i : cut.top - i,
            detail::as_bin_sum(parts.flags != 0 ? 0 : detail::pick(cut.digits, i)));
    }
  }

  // What a word has lost by wrapping.
  FLOATOMIC_INLINED void spill_wrap(std::int64_t index, int bin, bool is_downward) const {
    spill(index, bin, {{word64{1} << 63, is_downward ? ~word64{0} : 0}});
  }

  FLOATOMIC_INLINED void spill(std::int64_t index, int bin, const bin_sum& amount) const {
    set_bits_once(&header().spilled_bins, word64{1} << bin);
    set_bits_once(pair_at(0, index)->at + 1, 1);
    if (!tagged(index).add(bin, amount)) report(too_many);
  }

  FLOATOMIC_FUNCTION void report(unsigned flags) const { set_bits_once(&header().flags, flags); }

  // ---- Between kernels

  FLOATOMIC_FUNCTION binned_sum read(std::int64_t index) const {
    binned_sum sum;
    for (const word64 window : header().windows) {
      if (window == 0) continue;
      const auto bin = static_cast<int>(window);
      const word_pair pair = *pair_at(bin, index);
      sum.add_window(bin, pair.at[0] != 0, sum_in(pair.at[0]), sum_in(pair.at[1]));
    }
    if (has_spilled(index)) tagged(index).read_into(sum);
    return sum;
  }

  // The header is cleared after all cells. A copy of it spares a load after each store.
  FLOATOMIC_FUNCTION void clear(std::int64_t index, const binned_header& known) const {
    if (known.spilled_bins != 0 && has_spilled(index)) {
      for (int i = 0; i < tagged_cell<S>::word_count; ++i) tagged(index).words[i] = 0;
      *pair_at(0, index) = {};
    }
    for (int window = 0; window < 2; ++window) {
      if (known.windows[window] != 0) *pair_at(window, index) = {};
    }
  }

  static FLOATOMIC_FUNCTION bin_sum sum_in(word64 word) {
    return detail::as_bin_sum(static_cast<std::int64_t>(word) >> 1);
  }

 private:
  using P = active_primitives<S>;
  using unfolded = typename S::template with<direct>;

  FLOATOMIC_INLINED word64* window_of(int bin) const {
    return P::in_global(header().windows + (bin & 1));
  }
  FLOATOMIC_INLINED word64 claimant_of(int bin) const {
    return detail::load_cached_word<P, S>(window_of(bin));
  }

  static FLOATOMIC_INLINED word64 place_in_pair(const word64* word) {
    return reinterpret_cast<std::uintptr_t>(word) & sizeof(word64);
  }

  static FLOATOMIC_FUNCTION void set_bits(word64* word, word64 bits) {
    commit_in_global<update_call<or_op, unfolded, false>>{}(word, bits);
  }

  static FLOATOMIC_FUNCTION void set_bits_once(word64* word, word64 bits) {
    if ((detail::load_cached_word<P, S>(P::in_global(word)) & bits) != bits) set_bits(word, bits);
  }

  FLOATOMIC_FUNCTION tagged_cell<S> tagged(std::int64_t index) const {
    return {words + binned_header::words + 4 * count + tagged_cell<S>::word_count * index};
  }

  FLOATOMIC_FUNCTION bool has_spilled(std::int64_t index) const {
    return header().spilled_bins != 0 && pair_at(0, index)->at[1] % 2 != 0;
  }
};

// A kernel may have dozens of calls. A GPU's kernel needs registers for each level of calls, so the
// members above are all inlined.
template <class Real, class S>
__attribute__((noinline)) FLOATOMIC_FUNCTION void add_sum(binned_cells<S> cells, std::int64_t index,
                                                          binned_sum sum) {
  cells.template add<Real>(index, sum, [&](int bin, int which, word64 amount) {
    cells.template add_to_words<1>({{cells.pair_at(bin, index)->at + which}}, {{amount}});
  });
}

}  // namespace floatomic::detail
