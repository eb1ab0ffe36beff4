// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/fold.hpp>
#include <floatomic/detail/primitives.hpp>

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

// Neighbouring lanes swap one member, so that two members of a cell travel in one instruction and
// reach memory as one request. A lane with a null cell only carries for its neighbour.
template <class Lanes, class Member, int Count, class Add>
FLOATOMIC_FUNCTION void add_in_lane_pairs(const lane_group<Lanes>& group, Member* cell,
                                          const pack<Member, Count>& values, Add add) {
  const bool is_odd = group.id() % 2 != 0;
  const bool has_partner = group.is_active(group.id() ^ 1);
  const int partner = has_partner ? group.id() ^ 1 : group.id();
  Member* const partners_cell = group.shuffle(cell, partner);
  // Both lanes serve the even lane's cell first. A lane alone is its own partner.
  Member* const first = is_odd ? partners_cell : cell;
  Member* const second = is_odd ? cell : partners_cell;
  const int first_member = is_odd && has_partner ? 1 : 0;
  const int second_member = is_odd || !has_partner ? 1 : 0;
  group.sync();
  for (int i = 0; i + 1 < Count; i += 2) {
    const Member kept = is_odd ? values.at[i + 1] : values.at[i];
    const Member received = group.shuffle(is_odd ? values.at[i] : values.at[i + 1], partner);
    if (first != nullptr) add(first + i + first_member, is_odd ? received : kept);
    if (second != nullptr) add(second + i + second_member, is_odd ? kept : received);
  }
  if (Count % 2 != 0 && cell != nullptr) add(cell + Count - 1, values.at[Count - 1]);
  group.sync();
}

}  // namespace floatomic::detail
