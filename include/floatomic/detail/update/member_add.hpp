// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/primitives.hpp>
#include <floatomic/detail/lanes/lane_group.hpp>

// Ways to add several members with fewer trips to memory than one for each.
namespace floatomic::detail {

// Adds the members from First on, each with the widest vector that its address allows.
template <class P, class S, bool Returns, int First = 0, class Member, int Count>
FLOATOMIC_FUNCTION void add_in_vectors(Member* cell, pack<Member, Count>& values_then_old) {
  if constexpr (First < Count) {
    const auto add = [&](auto width) {
      using vector = pack<Member, decltype(width)::value>;
      using unit = std::conditional_t<decltype(width)::value == 1, Member, vector>;
      unit part;
      memcpy(&part, values_then_old.at + First, sizeof(part));
      part = P::template add<S, Returns>(reinterpret_cast<unit*>(cell + First), part);
      memcpy(values_then_old.at + First, &part, sizeof(part));
      detail::add_in_vectors<P, S, Returns, First + decltype(width)::value>(cell, values_then_old);
    };
    if constexpr (Count - First >= 4) {
      if (detail::is_aligned_to<4 * sizeof(Member)>(cell + First)) {
        return add(std::integral_constant<int, 4>{});
      }
    }
    if constexpr (Count - First >= 2) {
      if (detail::is_aligned_to<2 * sizeof(Member)>(cell + First)) {
        return add(std::integral_constant<int, 2>{});
      }
    }
    add(std::integral_constant<int, 1>{});
  }
}

// Folds lanes, then has neighbours swap one member, so that two members of a cell travel in one
// instruction and reach memory as one request. A lane that leads no group only carries.
template <class Lanes, class Member, int Count, class Combine, class Add>
FLOATOMIC_FUNCTION void add_in_lane_pairs(Member* cell, pack<Member, Count> values, Combine combine,
                                          Add add) {
  const bool wants_folding =
      lane_group<Lanes>::is_worth_trying(reinterpret_cast<pack<Member, Count>*>(cell));
  lane_group<Lanes> group;
  group.meet(Lanes::active());
  const bool is_odd = group.id() % 2 != 0;
  bool has_partner = false;
  Member* partners_cell = nullptr;
  // From here on, each pair of members holds one for the even lane's cell and one for the odd's.
  group.together([&](typename Lanes::mask lanes) {
    // The lanes that met may come from several guesses, and all or none of them must gather.
    const bool folds = Lanes::matches ? Lanes::ballot(lanes, wants_folding) != 0 : wants_folding;
    if (folds) values = group.gather(lanes, cell, values, combine);
    if (!group.leads()) cell = nullptr;
    has_partner = (lanes >> (group.id() ^ 1) & 1U) != 0;
    const int partner = has_partner ? group.id() ^ 1 : group.id();  // A lane alone serves itself.
    partners_cell = group.shuffle(lanes, cell, partner);
    for (int i = 0; i + 1 < Count; i += 2) {
      // Copies, as a choice between two elements would move the array out of registers.
      const Member low = values.at[i], high = values.at[i + 1];
      const Member received = group.shuffle(lanes, Member(is_odd ? low : high), partner);
      values.at[i] = is_odd ? received : low;
      values.at[i + 1] = is_odd ? high : received;
    }
    Lanes::sync(lanes);
  });
  Member* const first = is_odd ? partners_cell : cell;
  Member* const second = is_odd ? cell : partners_cell;
  for (int i = 0; i + 1 < Count; i += 2) {
    if (first != nullptr) add(first + i + (is_odd && has_partner ? 1 : 0), values.at[i]);
    if (second != nullptr) add(second + i + (is_odd || !has_partner ? 1 : 0), values.at[i + 1]);
  }
  if (Count % 2 != 0 && cell != nullptr) add(cell + Count - 1, values.at[Count - 1]);
  group.together([](typename Lanes::mask lanes) { Lanes::sync(lanes); });
}

}  // namespace floatomic::detail
