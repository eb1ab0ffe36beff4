// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/warp/groups.hpp>
#include <floatomic/detail/warp/scan_form.hpp>

#include <cstdint>

// Combines the values of each group, for all groups of a meeting at once.
//
// Invariant, once `gather` returns: the leader holds the total of its group, and the lane that a
// lane's `previous` names holds the total of all that count as earlier than that lane. The first
// gives the update to make, and the second lets each lane work out its own old value. There are
// four ways to get there. All lanes of the meeting take the same one.
namespace floatomic::detail {

// Any groups. Each lane holds the total of the last few lanes of its list that end at itself, and
// knows the lane just before those. In a round it takes over that lane's total and that lane's
// link, which doubles its reach. Cost: for a 32-bit value, two shuffles in each of at most
// log2(width) rounds.
template <class Form, class Lanes, class T>
FLOATOMIC_FUNCTION T scan_groups(meeting<Lanes> met, const T& value, int previous) {
  auto total = Form::encode(value);
  int source = previous;
  FLOATOMIC_UNROLL
  for (int reach = 1; reach < met.width; reach *= 2) {
    const auto earlier = met.read_from(source, total);
    if (source >= 0) total = Form::join(earlier, total);
    if (2 * reach == met.width) break;
    source = met.read_from(source, source);
    // Groups that have got this far are mostly large.
    if (reach <= 2 && !met.any(source >= 0)) break;
  }
  return Form::decode(total);
}

// Runs in a full warp. The same scan, but each lane knows its sources without asking.
template <class Form, class Lanes, class T>
FLOATOMIC_FUNCTION T scan_runs(meeting<Lanes> met, const T& value, typename Lanes::mask starts) {
  auto total = Form::encode(value);
  auto are_reached = ~starts;  // The lanes that lie `reach` or more into their run.
  FLOATOMIC_UNROLL
  for (int reach = 1; reach < met.width; reach *= 2) {
    const auto earlier = met.read_from(met.id - reach, total);
    if ((are_reached >> met.id & 1U) != 0) total = Form::join(earlier, total);
    are_reached &= are_reached << reach;
    if (are_reached == 0) break;
  }
  return Form::decode(total);
}

// One group that fills the warp. Every lane knows its sources, and no round is spare. The leader's
// sources never wrap past lane 0, so if only its total counts, nobody has to check for that.
template <class Form, bool Returns, class Lanes, class T>
FLOATOMIC_FUNCTION T scan_full_warp(meeting<Lanes> met, const T& value) {
  auto total = Form::encode(value);
  FLOATOMIC_UNROLL
  for (int reach = 1; reach < met.width; reach *= 2) {
    const auto earlier = met.read_from(met.id - reach, total);
    if (!Returns || met.id >= reach) total = Form::join(earlier, total);
  }
  return Form::decode(total);
}

// Whether this lane is a candidate, and no candidate has a greater key.
template <class Lanes, class Key>
FLOATOMIC_FUNCTION bool has_greatest(meeting<Lanes> met, Key key, bool is_candidate) {
  for (int shift = sizeof(key) > 4 ? 32 : 0; shift >= 0; shift -= 32) {
    const auto digit = static_cast<std::uint32_t>(key >> shift);
    is_candidate &= Lanes::greatest(met.lanes, is_candidate ? digit : 0) == digit;
  }
  return is_candidate;
}

// One group, in a min or max. No value moves: the lane with the winning value already holds the
// total, so it leads. It also counts as the first to update, and as no other lane can change the
// cell after it, it is the `previous` of them all. Cost: one reduction for each 32 bits of key.
template <class Form, class Lanes, class T>
FLOATOMIC_FUNCTION group_links elect_winner(meeting<Lanes> met, const T& value) {
  bool wins = detail::has_greatest(met, Form::first_key(value), true);
  if constexpr (Form::has_tie_key) wins = detail::has_greatest(met, Form::tie_key(value), wins);
  const int winner = Lanes::highest(met.voters(wins));
  return {winner == met.id ? met.nobody() : winner, winner};
}

// After the leaders' updates: gives each lane its old value, from what its leader `found` and the
// `total` that gather left. The result means something only if Returns.
template <class Form, bool Returns, class Lanes, class T>
FLOATOMIC_FUNCTION T hand_out_old_values(meeting<Lanes> met, [[maybe_unused]] group_links links,
                                         [[maybe_unused]] const T& total, const T& found) {
  met.sync();
  if constexpr (Returns) {
    const T before_group = met.read_from(links.leader, found);
    const T earlier_lanes = met.read_from(links.previous, total);
    return links.previous >= 0 ? Form::combine(before_group, earlier_lanes) : before_group;
  } else {
    return found;
  }
}

}  // namespace floatomic::detail
