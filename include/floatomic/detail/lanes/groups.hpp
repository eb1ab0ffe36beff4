// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/lanes/meeting.hpp>

#include <cstdint>

// Sorts the lanes of a meeting into groups by a 64-bit key, usually the address of their cell.
//
// Lanes of one group always have the same key. The reverse need not hold: lanes with one key may
// end up in several groups, which costs only time. That allows the cheap way, runs: a lane joins
// the nearest lane below it if their keys agree. It finds every group of sorted keys, with a
// shuffle and a few votes. Unsorted keys get a match instruction where there is one, which finds
// all groups, but takes longer the more keys differ.
//
//   lane       0  1  2  3  4          lane       0  1  2  3  4
//   key        a  a  a  b  b          key        b  a  b  a  b
//   previous   -  0  1  -  3          previous   -  -  0  1  2
//   leader     2  2  2  4  4          leader     4  3  4  3  4
//              by runs                           by a match
namespace floatomic::detail {

// A lane's place in its group, which is a list that ends at the leader.
struct group_links {
  int previous;  // The lane before this one, or a negative number for the first.
  int leader;    // The lane that will hold the group's total, and update the cell.
};

// The last lane of this lane's run. `starts` are the lanes at which runs begin.
template <class Lanes>
FLOATOMIC_FUNCTION int end_of_run(meeting<Lanes> met, typename Lanes::mask starts) {
  const auto higher_lanes = ~met.lower_lanes() << 1;
  const auto later_starts = starts & higher_lanes;
  // (x - 1) & ~x has the bits below the lowest bit of x, and all bits if x is 0.
  const auto before_next_run = (later_starts - 1) & ~later_starts;
  return Lanes::highest(met.lanes & before_next_run);
}

// Sets `links`, or returns false, in all lanes alike, if each lane is better left alone.
template <class Lanes>
FLOATOMIC_FUNCTION bool find_groups(meeting<Lanes> met, word64 key, group_links& links) {
  // Only the low halves are compared lane by lane, so the high halves must all be the same.
  const auto low = static_cast<std::uint32_t>(key), high = static_cast<std::uint32_t>(key >> 32);
  const int neighbour = met.is_full() && met.id > 0 ? met.id - 1 : met.nearest_below(met.lanes);
  const std::uint32_t neighbours_low = met.read_from(neighbour, low);
  const bool continues_run = neighbours_low == low && neighbour >= 0;
  if constexpr (!Lanes::matches) {
    if (!met.any(continues_run)) return false;
    if (met.any(met.read_from(Lanes::highest(met.lanes), high) != high)) return false;
  } else {
    if (!Lanes::all_match(met.lanes, high)) return false;
    const bool is_unsorted = met.any(low < neighbours_low);
    if (is_unsorted) {
      const auto same_key = Lanes::match(met.lanes, low);
      links = {met.nearest_below(same_key), Lanes::highest(same_key)};
      return true;
    }
  }
  links = {continues_run ? neighbour : met.nobody(),
           detail::end_of_run(met, met.voters(!continues_run))};
  return true;
}

}  // namespace floatomic::detail
