// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/warp/meeting.hpp>

#include <cstdint>

// Sorts the lanes of a meeting into groups by a key, which names the cell that each wants.
//
// Lanes of one group always have the same key. The reverse need not hold: lanes with one key may
// end up in several groups, which costs only time. That allows the cheap way, runs: a lane joins
// the nearest lane below it if their keys agree. It finds every group of sorted keys, with a
// shuffle and a few votes. Unsorted keys are first put into buckets, and then runs are found within
// each bucket. A match instruction gives each key a bucket of its own, but takes longer the more
// keys differ. Votes on the bits of a hash are quicker, and now and then put two keys together.
//
//   lane       0  1  2  3  4          lane       0  1  2  3  4
//   key        a  a  a  b  b          key        b  a  b  a  b
//   previous   -  0  1  -  3          previous   -  -  0  1  2
//   leader     2  2  2  4  4          leader     4  3  4  3  4
//              by runs                           in buckets
namespace floatomic::detail {

// Only the low words are compared lane by lane. No groups form unless the rest is the same in all.
struct cell_key {
  std::uint32_t low;
  std::uint32_t rest;
  unsigned cell_size;

  template <class Value>
  FLOATOMIC_FUNCTION bool names_row() const {
    return sizeof(Value) > cell_size;
  }
};

template <class Cell>
FLOATOMIC_FUNCTION cell_key key_of(const Cell* cell) {
  const word64 address = reinterpret_cast<std::uintptr_t>(cell);
  return {static_cast<std::uint32_t>(address), static_cast<std::uint32_t>(address >> 32),
          sizeof(Cell)};
}

// A lane's place in its group, which is a list that ends at the leader. An elected leader
// (scan.hpp) comes first instead.
struct group_links {
  int previous;  // The lane before this one, or a negative number for the first.
  int leader;    // The lane that will hold the group's total, and update the cell.
};

// The lanes whose words have the same hash as this lane's.
template <class Lanes>
FLOATOMIC_FUNCTION typename Lanes::mask bucket_by_votes(meeting<Lanes> met, std::uint32_t word) {
  constexpr int hash_bits = 7;
  const std::uint32_t hash = word * 0x9e3779b1U;
  auto bucket = met.lanes;
  FLOATOMIC_UNROLL
  for (int bit = 32 - hash_bits; bit < 32; ++bit)
    bucket &= Lanes::alike(met.lanes, hash & 1U << bit);
  return bucket;
}

// Where the runs of a bucket begin.
template <class Lanes>
struct runs {
  using mask = typename Lanes::mask;

  mask bucket;    // This lane's.
  int neighbour;  // The nearest lane of the bucket below this one.
  std::uint32_t neighbours_word;
  mask starts;  // Of all buckets.

  FLOATOMIC_FUNCTION runs(meeting<Lanes> met, mask own_bucket, std::uint32_t word)
      : bucket(own_bucket),
        neighbour(met.nearest_below(bucket)),
        neighbours_word(met.read_from(neighbour, word)),
        starts(met.voters((neighbours_word != word) | (neighbour < 0))) {}

  FLOATOMIC_FUNCTION group_links links(meeting<Lanes> met) const {
    const mask later_starts = starts & bucket & ~met.lower_lanes() << 1;
    // (x - 1) & ~x has the bits below the lowest bit of x, and all bits if x is 0.
    const mask before_next_run = (later_starts - 1) & ~later_starts;
    return {(starts >> met.id & 1U) != 0 ? met.nobody() : neighbour,
            Lanes::highest(bucket & before_next_run)};
  }
};

template <class Lanes>
FLOATOMIC_FUNCTION runs<Lanes> runs_in_buckets(meeting<Lanes> met, sorting sorts,
                                               std::uint32_t word) {
  return {met,
          sorts == sorting::by_match ? Lanes::match(met.lanes, word)
                                     : detail::bucket_by_votes(met, word),
          word};
}

// What `runs::links` gives for a full warp in one bucket, but sooner. Without NamesLeader, a lane
// learns only whether it leads.
template <bool NamesLeader, class Lanes>
FLOATOMIC_FUNCTION group_links links_in_full_warp(meeting<Lanes> met, typename Lanes::mask starts) {
  const auto followers = ~starts >> met.id;  // From this lane on, those that continue a run.
  const int previous = (followers & 1U) != 0 ? met.id - 1 : met.nobody();
  if constexpr (NamesLeader) {
    // Adding 1 carries through the lanes that follow this one in its run.
    const auto later = followers >> 1;
    return {previous, met.id + Lanes::highest((later + 1) ^ later)};
  } else {
    return {previous, (followers & 2U) == 0 ? met.id : met.nobody()};
  }
}

}  // namespace floatomic::detail
