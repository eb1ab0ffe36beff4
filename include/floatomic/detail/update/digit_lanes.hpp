// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/lanes/transpose.hpp>

#include <cstdint>
#include <type_traits>

// Shares the digits of reproducible terms out among the lanes of a warp.
//
// Problem. A term is up to three integer digits, for neighbouring words. Added by one lane, they
// cost three requests to memory, and the lane must look at each reply.
//
// Idea. Treat them as a row: fold the lanes that have the same key, and transpose the totals
// (lanes/transpose.hpp), so that a term costs one request. But only hand the words back, so that
// the caller can have all its adds under way before it waits for the first reply.
//
// Invariant. Each digit of each leader's total goes to exactly one lane, and that lane was adding
// to the same array. So it can deal with whatever the reply shows.
namespace floatomic::detail {

struct digit_to_add {
  word64* word;  // Null if there is none.
  word64 digit;
};

// The lowest LabelBits of a digit are no part of its amount. Lanes with one key have equal labels.
template <int Count, int LabelBits>
struct digit_form {
  using value_type = pack<word64, Count>;
  static constexpr bool has_keys = false;

  static FLOATOMIC_FUNCTION value_type encode(const value_type& x) { return x; }
  static FLOATOMIC_FUNCTION value_type decode(const value_type& x) { return x; }
  static FLOATOMIC_FUNCTION value_type join(const value_type& earlier, value_type later) {
    for (int i = 0; i < Count; ++i) later.at[i] += earlier.at[i] >> LabelBits << LabelBits;
    return later;
  }
};

template <class S>
using lanes_for_digits =
    std::conditional_t<S::adapts && !S::in_thread, typename active_primitives<S>::lanes, void>;

// The digits that this lane must add. Its own are for the words from `row` on, which lie in
// `array`. Lanes may be void.
template <class Lanes, int LabelBits, int Count>
FLOATOMIC_FUNCTION pack<digit_to_add, Count> share_digits([[maybe_unused]] const word64* array,
                                                          word64* row,
                                                          [[maybe_unused]] cell_key key,
                                                          pack<word64, Count> digits) {
  pack<digit_to_add, Count> share{};
  if constexpr (!std::is_void_v<Lanes>) {
    // Moving the earlier ones up needs no index, which would take the list out of registers.
    const auto keep = [&](word64* word, word64 digit) {
      for (int i = Count - 1; i > 0; --i) share.at[i] = share.at[i - 1];
      share.at[0] = {word, digit};
    };
    const auto fold_and_share = [&](meeting<Lanes> met) {
      group_links links{0, met.id};
      detail::gather<digit_form<Count, LabelBits>, true, false>(met, key, digits, links);
      word64* const leaders_row = links.leader == met.id ? row : nullptr;
      if constexpr (Count == 1) {
        keep(leaders_row, digits.at[0]);
      } else {
        detail::transpose_and_add(met, leaders_row, digits, keep);
      }
      return share;
    };
    // Read here and not in a helper, for the reason given in lane_fold.
    const meeting<Lanes> met{Lanes::active(), Lanes::id()};
    if (met.agree_on(reinterpret_cast<std::uintptr_t>(array)))
      return met.is_full() ? fold_and_share(met.as_full()) : fold_and_share(met);
  }
  for (int i = 0; i < Count; ++i) share.at[i] = {row + i, digits.at[i]};
  return share;
}

}  // namespace floatomic::detail
