// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/platform.hpp>

// The contract of a back end's `lanes`: its view of the threads of one warp or wave, which can
// exchange words without going through memory.
//
//   mask                          an unsigned word with a bit for each lane
//   int id()
//   mask active()                 any set of lanes that are here together, this one included
//   mask ballot(mask, bool)       the lanes of the mask that vote true
//   uint32_t shuffle(mask, uint32_t, int source)   the word that lane `source` passes,
//                                 counted modulo the lanes
//   void sync(mask)               orders memory accesses among the lanes
//   int highest(mask), int count(mask)
// If `matches`:
//   uint32_t shuffle_up(mask, uint32_t)   the word of the lane below; lane 0 gets its own
//   mask match(mask, uint32_t)    the lanes with the same word
//   mask alike(mask, uint32_t)    the lanes whose word is 0 if this one is, or
//                                 not 0 if this one is not; bits outside the mask mean nothing
//   bool glance<IsEager>(address, size)   a quick guess that folding pays
//   bool ten_share(address)       the same, before an integer's instruction
//   bool looks_hot(address)       a guess that other warps want the same cells
//   spread survey(address)        unknown, unless all lanes are here and get the same answer
//   bool repeat_often(mask, low_word)     a guess that is a vote under the mask, as are the next
//   bool run_densely(low_word, size)      for a full warp: folding would cost more than it saves
//   sorting how_to_sort(mask, low_word, neighbours_low_word, size, is_row)
// If `reduces`:
//   uint32_t greatest(mask, uint32_t)
// If either:
//   bool all_match(mask, uint32_t or word64)
//
// Lanes may split and regroup between any two of these calls. So every lane of a mask must reach
// every call made with that mask, and a branch around such a call may depend only on the mask or
// on a vote taken under it. A guess reads a mask of its own, and so is no such vote.
//
// That is all that PTX asks: each of its .sync instructions waits for the lanes of its mask, and
// for no others. AMD's lanes run in step, so those that read a mask together stay together.
namespace floatomic::detail {

template <class Lanes>
inline constexpr bool makes_guesses = Lanes::matches;
template <>
inline constexpr bool makes_guesses<void> = false;

// Calls `use(mask)` with the lanes that are here. A full warp gets code of its own, since under a
// constant mask the instructions need no check that the lanes agree on it. Lanes without a match
// run in step, and have no such checks.
//
// Each Use has its own copy of this function. So even without inlining, lanes meet only if they are
// about to run the same steps.
template <class Lanes, class Use>
FLOATOMIC_FUNCTION auto with_active_lanes(Use use) {
  constexpr auto all = ~typename Lanes::mask{0};
  const auto lanes = Lanes::active();
  if constexpr (Lanes::matches) {
    if (lanes == all) return use(all);
  }
  return use(lanes);
}

// How lanes with unsorted cells find those with the same one.
enum class sorting { none, by_votes, by_match };

// How the cells of a full warp lie.
enum class spread {
  unknown,
  one_each,  // ascending, and no two lanes share one
  runs,      // ascending, and some neighbours share one
  scattered  // further apart than a cache reaches
};

}  // namespace floatomic::detail
