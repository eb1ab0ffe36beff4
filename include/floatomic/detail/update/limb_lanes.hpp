// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/integer_words.hpp>

#include <cstdint>
#include <type_traits>

// Shares the limbs (exact/reproducible_cell.hpp) of rows of terms out among the lanes of a warp.
//
// The lanes fold whole rows, and then form pairs as in a transposition (lanes/transpose.hpp): for
// each two neighbouring words, one lane adds the first for both of them, and the other the second.
// A double's two limbs, or two floats, then cost one request to memory. Pairs take far fewer
// instructions than longer crews, and the words are only handed back, so that the caller can have
// all its adds under way at once.
//
// Invariant. Each word of each leader's total goes to exactly one lane of the same array.
namespace floatomic::detail {

// What one lane must add. A place counts words from the start of the array.
template <int Words>
struct limb_share {
  pack<word64, Words> amounts;
  std::int64_t own, even, odd;  // Where its own row begins, and where its even and odd amounts do.

  FLOATOMIC_FUNCTION std::int64_t place_of(int i) const {
    return i == Words - 1 && Words % 2 != 0 ? own + i : (i % 2 == 0 ? even : odd) + (i & ~1);
  }
};

// Lanes may be void. A cell has CellWords limbs.
template <class Lanes, int CellWords, int Words>
FLOATOMIC_FUNCTION limb_share<Words> share_limbs([[maybe_unused]] const word64* array,
                                                 std::int64_t place, pack<word64, Words> amounts) {
  limb_share<Words> share{amounts, place, place, place + 1};
  if constexpr (!std::is_void_v<Lanes>) {
    const meeting<Lanes> met{Lanes::bare_active(), Lanes::id()};
    if (!met.agree_on(reinterpret_cast<std::uintptr_t>(array))) return share;
    group_links links{met.nobody(), met.id};
    const auto* const first = reinterpret_cast<const pack<word64, CellWords>*>(array + place);
    detail::gather<sum_of_words<Words>, true, false>(met, detail::key_of(first), share.amounts,
                                                     links);
    if (links.leader != met.id) share.amounts = {};
    if constexpr (Words > 1) {
      const crew<2> pair = detail::crew_of<2>(met);
      const bool is_second = pair.position == 1;
      const int partner = is_second ? pair.mates.at[0] : pair.mates.at[1];
      // A lane with no partner trades with itself, which changes nothing.
      const std::int64_t partners = met.read_from(partner, place);
      share.even = is_second ? partners + 1 : place;
      share.odd = pair.is_complete && !is_second ? partners : place + 1;
      FLOATOMIC_UNROLL
      for (int i = 0; i + 1 < Words; i += 2) {
        const word64 low = share.amounts.at[i], high = share.amounts.at[i + 1];
        const word64 received = met.read_from(partner, is_second ? low : high);
        share.amounts.at[i] = is_second ? received : low;
        share.amounts.at[i + 1] = is_second ? high : received;
      }
    }
  }
  return share;
}

}  // namespace floatomic::detail
