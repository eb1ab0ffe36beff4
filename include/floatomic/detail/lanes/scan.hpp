// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/lanes/groups.hpp>
#include <floatomic/detail/lanes/scan_form.hpp>

#include <cstdint>

// Combines the values of each group, for all groups of a meeting at once.
//
// Invariant, once `gather` returns: the leader holds the total of its group, and each lane's
// `previous` holds the total of all lanes that count as earlier than that lane. The first gives the
// update to make, and the second lets each lane work out its own old value. There are three ways to
// get there. All lanes of the meeting take the same one.
namespace floatomic::detail {

// Any groups. Each lane holds the total of the `reach` lanes of its list that end at itself, and
// knows the lane just before those. In a round it takes over that lane's total and that lane's
// link, which doubles its reach. Cost: log2(width) rounds of two shuffles for a 32-bit value.
template <class Form, class Lanes, class T>
FLOATOMIC_FUNCTION T scan_groups(meeting<Lanes> met, const T& value, int previous) {
  auto total = Form::encode(value);
  int source = previous;
  // Voting to stop early takes longer than the rounds it saves.
  for (int reach = 1; reach < met.width; reach *= 2) {
    const auto earlier = met.read_from(source, total);
    if (source >= 0) total = Form::join(earlier, total);
    if (2 * reach < met.width) source = met.read_from(source, source);
  }
  return Form::decode(total);
}

// One group that fills the warp. The same scan, but each lane knows its sources without asking.
template <class Form, class Lanes, class T>
FLOATOMIC_FUNCTION T scan_full_warp(meeting<Lanes> met, T value, group_links& links) {
  links = {met.id - 1, met.width - 1};
  for (int reach = 1; reach < met.width; reach *= 2) {
    const T earlier = met.as_full().read_from(met.id - reach, value);
    if (met.id >= reach) value = Form::combine(earlier, value);
  }
  return value;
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
// cell after it, it is the `previous` of them all. Cost: one instruction for each 32 bits of key.
template <class Form, class Lanes, class T>
FLOATOMIC_FUNCTION group_links elect_winner(meeting<Lanes> met, const T& value) {
  bool wins = detail::has_greatest(met, Form::first_key(value), true);
  if constexpr (Form::has_tie_key) wins = detail::has_greatest(met, Form::tie_key(value), wins);
  const int winner = Lanes::highest(met.voters(wins));
  return {winner == met.id ? met.nobody() : winner, winner};
}

// Groups the lanes by key, and establishes the invariant in `value` and `links`. Returns false, in
// all lanes alike, if it formed no groups and changed nothing. Otherwise it has synchronised the
// lanes, so that what each wrote earlier precedes the update that its leader makes for it.
template <class Form, class Lanes, class T>
FLOATOMIC_FUNCTION bool gather(meeting<Lanes> met, word64 key, T& value, group_links& links) {
  if constexpr (Lanes::matches) {
    constexpr bool elects = Form::has_keys && Lanes::reduces;
    if ((elects || met.is_full()) && Lanes::all_match(met.lanes, key)) {
      met.sync();
      if constexpr (elects) {
        links = detail::elect_winner<Form>(met, value);
      } else {
        value = detail::scan_full_warp<Form>(met, value, links);
      }
      return true;
    }
  }
  if (!detail::find_groups(met, key, links)) return false;
  met.sync();
  value = detail::scan_groups<Form>(met, value, links.previous);
  return true;
}

}  // namespace floatomic::detail
