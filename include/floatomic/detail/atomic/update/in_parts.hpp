// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/global_add.hpp>

// Updates a struct of many members as a row of small structs. The code then stays the same size,
// however many members there are. Returns the members' old values.
namespace floatomic::detail {

// Leaves the old values of Count members in place of their operands.
template <class Call, int Count, class Member>
FLOATOMIC_FUNCTION void update_part(Member* cells, Member* values) {
  pack<Member, Count> part;
  for (int i = 0; i < Count; ++i) part.at[i] = values[i];
  bool is_done = false;
  if constexpr (plan_of<Call, pack<Member, Count>>().has_global_add) {
    is_done = Call::primitives::is_global(cells);
    if (is_done) part = detail::add_row_in_global<Call>(cells, part);
  }
  if (!is_done)
    part = detail::update_per_member<Call>(reinterpret_cast<pack<Member, Count>*>(cells), part);
  for (int i = 0; i < Count; ++i) values[i] = part.at[i];
}

template <class Call, class T>
FLOATOMIC_FUNCTION T update_in_parts(T* cell, T value) {
  constexpr int left_over = member_count<T> % members_in_part;
  constexpr int in_full_parts = member_count<T> - left_over;
  auto* const members = reinterpret_cast<member_of<T>*>(cell);
  auto values = detail::from_bytes<members_of<T>>(value);
  for (int first = 0; first < in_full_parts; first += members_in_part) {
    detail::update_part<Call, members_in_part>(members + first, values.at + first);
  }
  if constexpr (left_over > 0) {
    detail::update_part<Call, left_over>(members + in_full_parts, values.at + in_full_parts);
  }
  detail::copy_bytes(value, values);
  return value;
}

}  // namespace floatomic::detail
