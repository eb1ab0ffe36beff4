// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>
#include <floatomic/detail/base/lanes.hpp>

#include <cstdint>

namespace floatomic::detail {

// The lanes that were together when `Lanes::active()` was read, as one of them sees it. The
// hardware may regroup them at any later moment, so the mask is read once and used for every step.
// Each call below waits for all lanes of the meeting.
template <class Lanes>
struct meeting {
  using mask = typename Lanes::mask;
  static constexpr int width = 8 * sizeof(mask);

  mask lanes;
  int id;  // This lane's number.

  // Lanes without a match always run in step. Code of its own for a full wave would gain them
  // little, and make an update too long to be inlined.
  FLOATOMIC_FUNCTION bool is_full() const { return Lanes::matches && lanes == ~mask{0}; }

  // The same meeting, if it is full, with a mask that the compiler can see. Callers give that case
  // code of its own, as shuffles under a constant mask need no check that the lanes agree on it.
  FLOATOMIC_FUNCTION meeting as_full() const { return {~mask{0}, id}; }

  FLOATOMIC_FUNCTION mask voters(bool vote) const { return Lanes::ballot(lanes, vote); }
  FLOATOMIC_FUNCTION bool any(bool vote) const { return voters(vote) != 0; }
  FLOATOMIC_FUNCTION void sync() const { Lanes::sync(lanes); }

  // The value that lane `source` passes to this same call. The source counts modulo the width.
  template <class T>
  FLOATOMIC_FUNCTION T read_from(int source, const T& value) const {
    auto words = detail::from_bytes<pack<std::uint32_t, (sizeof(T) + 3) / 4>>(value);
    for (auto& word : words.at) word = Lanes::shuffle(lanes, word, source);
    return detail::from_bytes<T>(words);
  }

  template <class Word>
  FLOATOMIC_FUNCTION bool agree_on(Word word) const {
    if constexpr (Lanes::matches || Lanes::reduces) {
      return Lanes::all_match(lanes, word);
    } else {
      return !any(read_from(Lanes::highest(lanes), word) != word);
    }
  }

  // These only compute.

  FLOATOMIC_FUNCTION mask lower_lanes() const { return (mask{1} << id) - 1; }

  // Stands for "no lane". It is negative, so it can be told apart. Modulo the width it is this
  // lane, so reading from it is harmless, and needs no branch.
  FLOATOMIC_FUNCTION int nobody() const { return id - width; }

  FLOATOMIC_FUNCTION int nearest_below(mask among) const {
    const mask below = among & lower_lanes();
    const int nearest =
        Lanes::highest(below | 1U);  // Outside the choice, which then needs no branch.
    return below != 0 ? nearest : nobody();
  }
};

// Calls `use(meeting)` in each of the lanes that are here.
template <class Lanes, class Use>
FLOATOMIC_FUNCTION auto meet(Use use) {
  return detail::with_active_lanes<Lanes>(
      [&](typename Lanes::mask lanes) { return use(meeting<Lanes>{lanes, Lanes::id()}); });
}

}  // namespace floatomic::detail
