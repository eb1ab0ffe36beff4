// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/update.hpp>
#include <floatomic/detail/exact/bins.hpp>

#include <cstdint>
#include <type_traits>

// Shares the digits of binned terms (exact/bins.hpp) out among the lanes of a warp.
//
// Problem. A double has three digits. Added by one lane, they cost three requests to memory, though
// a cell is one sector.
//
// Idea. The lanes form crews as in a transposition (warp/transpose.hpp), and a crew adds the
// digits of one term at a time. A term travels whole, in four small words, and each lane takes the
// digit for its position: that needs half the instructions of transposing wide digits. If most
// lanes share their cells, they fold instead, and each leader keeps its own digits.
//
// Invariant. Each digit goes to exactly one lane, alone or in a total, and that lane was adding to
// the same array. So it can deal with whatever the add's reply shows.
namespace floatomic::detail {

// The form (warp/scan_form.hpp) in which lanes fold several words.
template <int Count>
struct sum_of_words {
  using value_type = pack<word64, Count>;
  static constexpr bool has_keys = false, can_overflow = false;

  static FLOATOMIC_FUNCTION value_type encode(const value_type& x) { return x; }
  static FLOATOMIC_FUNCTION value_type decode(const value_type& x) { return x; }
  static FLOATOMIC_FUNCTION value_type join(const value_type& earlier, value_type later) {
    for (int i = 0; i < Count; ++i) later.at[i] += earlier.at[i];
    return later;
  }
};

// A key is the number of a bin, and above it that of a cell within a stretch of the array.
inline constexpr int bin_number_bits = 7;
inline constexpr std::int64_t cells_in_stretch = std::int64_t{1} << (31 - bin_number_bits);

struct keyed_digit {
  std::uint32_t key;
  std::int64_t amount;
  bool is_wanted;
};

template <int Length>
struct keyed_term {
  std::uint32_t key_and_sign;  // The key is that of the first digit.
  pack<std::uint32_t, Length> magnitudes;

  FLOATOMIC_FUNCTION std::uint32_t key() const { return key_and_sign & 0x7fffffff; }

  FLOATOMIC_FUNCTION keyed_digit digit(int which) const {
    const std::int64_t magnitude = detail::pick(magnitudes, which);
    return {key() - static_cast<std::uint32_t>(which),
            key_and_sign >> 31 != 0 ? -magnitude : magnitude, magnitude != 0};
  }
};

template <int Length>
FLOATOMIC_FUNCTION pack<keyed_digit, Length> own_digits(const keyed_term<Length>& term) {
  pack<keyed_digit, Length> share;
  for (int i = 0; i < Length; ++i) share.at[i] = term.digit(i);
  return share;
}

// The digits that this lane must add. Lanes may be void.
template <class Lanes, int Length>
FLOATOMIC_FUNCTION pack<keyed_digit, Length> share_digits([[maybe_unused]] const word64* stretch,
                                                          const keyed_term<Length>& term) {
  if constexpr (std::is_void_v<Lanes>) {
    return detail::own_digits(term);
  } else {
    return detail::meet<Lanes>([&](meeting<Lanes> met) {
      if (!met.agree_on(reinterpret_cast<std::uintptr_t>(stretch))) return detail::own_digits(term);
      pack<keyed_digit, Length> share;
      if (detail::repeat_often(met, term.key())) {
        pack<word64, Length> totals;
        for (int i = 0; i < Length; ++i) totals.at[i] = static_cast<word64>(term.digit(i).amount);
        group_links links{met.nobody(), met.id};
        const cell_key key{term.key(), 0, 1 << bin_number_bits};
        if (detail::gather<sum_of_words<Length>, true, false>(met, key, totals, links)) {
          for (int i = 0; i < Length; ++i) {
            // Even an empty top bin says how far down the cell reaches.
            share.at[i] = {term.digit(i).key, static_cast<std::int64_t>(totals.at[i]),
                           links.leader == met.id && (i == 0 || totals.at[i] != 0)};
          }
          return share;
        }
      }
      const crew<Length> own = detail::crew_of<Length>(met);
      FLOATOMIC_UNROLL
      for (int i = 0; i < Length; ++i)
        share.at[i] =
            met.read_from(own.mates.at[i], term).digit(own.is_complete ? own.position : i);
      return share;
    });
  }
}

}  // namespace floatomic::detail
