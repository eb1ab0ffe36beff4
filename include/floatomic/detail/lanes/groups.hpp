// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/lanes/meeting.hpp>

#include <cstdint>

// Sorts the lanes of a meeting into groups by a key, which names the cell that each wants.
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

// Only the low words are compared lane by lane. No groups form unless the rest is the same in all.
struct cell_key {
  std::uint32_t low;
  word64 rest;
  unsigned cell_size;  // For the guesses.
};

// `stride` tells apart rows that begin at one cell.
template <class Cell>
FLOATOMIC_FUNCTION cell_key key_of(const Cell* cell, std::uint32_t stride = 0) {
  const word64 address = reinterpret_cast<std::uintptr_t>(cell);
  return {static_cast<std::uint32_t>(address), address >> 32 | word64{stride} << 32, sizeof(Cell)};
}

enum class grouping { none, runs, lists };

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

// Sets `links`, unless it returns `none`. All lanes get the same answer. With MaySkipMatch,
// duplicates are cheap enough to be left alone where a match would cost more.
template <bool MaySkipMatch, class Lanes>
FLOATOMIC_FUNCTION grouping find_groups(meeting<Lanes> met, cell_key key, group_links& links) {
  const int neighbour = met.neighbour();
  const std::uint32_t neighbours_low = met.read_from(neighbour, key.low);
  if constexpr (Lanes::matches) {
    const bool is_unsorted = met.any(key.low < neighbours_low);
    if (is_unsorted &&
        (!MaySkipMatch || Lanes::match_pays(met.lanes, key.low, neighbours_low, key.cell_size))) {
      const auto same_key = Lanes::match(met.lanes, key.low);
      const int previous = met.nearest_below(same_key);
      if (!met.any(previous >= 0) || !met.agree_on(key.rest)) return grouping::none;
      links = {previous, Lanes::highest(same_key)};
      return grouping::lists;
    }
  }
  const bool continues_run = neighbours_low == key.low && neighbour >= 0;
  const auto starts = met.voters(!continues_run);
  if (starts == met.lanes || !met.agree_on(key.rest)) return grouping::none;
  links = {continues_run ? neighbour : met.nobody(), detail::end_of_run(met, starts)};
  return grouping::runs;
}

}  // namespace floatomic::detail
