// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/lanes/guess.hpp>
#include <floatomic/detail/lanes/scan.hpp>

#include <cstdint>

// Adds structs member by member in half the memory requests, where there is no vector add.
//
// If all lanes add their x and then their y, each of the two instructions touches every struct, and
// memory gets two requests for each. But lanes that touch one line in one instruction share a
// request. So, after folding, lanes 2k and 2k + 1 trade a member, and work on one struct at a time:
//
//                         even lane, with struct A    odd lane, with struct B
//   first instruction     A.x                         A.y
//   second instruction    B.x                         B.y
//
// Each member of each leader's total is added exactly once, by one of the two lanes. A lane that
// leads no group has no struct, and only carries its partner's members. A lane whose partner is
// absent adds both of its own. Cost: a shuffle for the address, and one for each two members.
namespace floatomic::detail {

// What one lane has to add. After `trade`, values 2i and 2i + 1 are for the even and the odd lane's
// struct, and a last odd member is still for this lane's own.
template <class Member, int Count>
struct traded_members {
  pack<Member, Count> values;
  Member* cell;  // Null if this lane leads no group.
  Member* partners_cell = nullptr;
  bool has_partner = false;

  template <class Form, class Lanes>
  FLOATOMIC_FUNCTION void trade(meeting<Lanes> met, bool wants_folding) {
    group_links links{0, met.id};
    // The lanes that met may come from several guesses, and all or none of them must gather.
    if (Lanes::matches ? met.any(wants_folding) : wants_folding) {
      detail::gather<Form>(met, reinterpret_cast<std::uintptr_t>(cell), values, links);
    }
    if (links.leader != met.id) cell = nullptr;
    const bool is_odd = met.id % 2 != 0;
    has_partner = (met.lanes >> (met.id ^ 1) & 1U) != 0;
    const int partner = has_partner ? met.id ^ 1 : met.id;
    partners_cell = met.read_from(partner, cell);
    for (int i = 0; i + 1 < Count; i += 2) {
      // Copies, as a choice between two elements would move the array out of registers.
      const Member low = values.at[i], high = values.at[i + 1];
      const Member received = met.read_from(partner, Member(is_odd ? low : high));
      values.at[i] = is_odd ? received : low;
      values.at[i + 1] = is_odd ? high : received;
    }
    met.sync();
  }
};

// `add(Member*, Member)` is one atomic add.
template <class Lanes, class Form, class Member, int Count, class Add>
FLOATOMIC_FUNCTION void add_in_lane_pairs(Member* cell, pack<Member, Count> values, Add add) {
  const bool wants_folding = detail::is_worth_folding<Lanes>(
      reinterpret_cast<pack<Member, Count>*>(cell), folding::if_many_share);
  // Read here and not in a helper, for the reason given in lane_fold.
  const meeting<Lanes> met{Lanes::active(), Lanes::id()};
  traded_members<Member, Count> mine{values, cell};
  if (met.is_full()) {
    mine.template trade<Form>(met.as_full(), wants_folding);
  } else {
    mine.template trade<Form>(met, wants_folding);
  }
  const bool is_odd = met.id % 2 != 0;
  Member* const even_cell = is_odd ? mine.partners_cell : mine.cell;
  Member* const odd_cell = is_odd ? mine.cell : mine.partners_cell;
  // Which of two members this lane holds. A lane alone traded with itself, and has both of its own.
  const int first = is_odd && mine.has_partner ? 1 : 0,
            second = is_odd || !mine.has_partner ? 1 : 0;
  for (int i = 0; i + 1 < Count; i += 2) {
    if (even_cell != nullptr) add(even_cell + i + first, mine.values.at[i]);
    if (odd_cell != nullptr) add(odd_cell + i + second, mine.values.at[i + 1]);
  }
  if (Count % 2 != 0 && mine.cell != nullptr) add(mine.cell + Count - 1, mine.values.at[Count - 1]);
  // No lane may go on before the adds made for it.
  if (met.is_full()) {
    met.as_full().sync();
  } else {
    met.sync();
  }
}

}  // namespace floatomic::detail
