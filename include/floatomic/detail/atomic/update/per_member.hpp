// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/one_word.hpp>
#include <floatomic/detail/atomic/update/vector_add.hpp>

#if defined(FLOATOMIC_PASS_GPU)
#include <floatomic/detail/atomic/update/global_add.hpp>
#endif

// Updates a struct whose members may change one by one. Treating each as a cell of its own is
// always right; the other strategies spend fewer trips to memory. Each function returns the
// members' old values.
namespace floatomic::detail {

// These are in global_add.hpp, which only a processor with lanes needs.
template <class Call, class Number>
FLOATOMIC_FUNCTION Number add_in_global(Number* cell, Number value);
template <class Call, class Member, int Count>
FLOATOMIC_FUNCTION pack<Member, Count> add_row_in_global(Member* first, pack<Member, Count> values);

// Lanes fold whole structs, so that they find their groups once and not for each member.
template <class Call, class Member, int Count>
FLOATOMIC_FUNCTION pack<Member, Count> add_together(Member* cell, pack<Member, Count> values) {
  using row = pack<Member, Count>;
  constexpr update_plan chosen = plan_of<Call, row>();
  const auto commit_each = [cell](row totals) {
    if constexpr (plan_of<Call, row>().in_global == writing::vector_add) {
      if (Call::primitives::is_global(cell)) {
        detail::add_in_vectors<Call>(cell, totals);
        return totals;
      }
    }
    for (int i = 0; i < Count; ++i) totals.at[i] = detail::commit<Call>(cell + i, totals.at[i]);
    return totals;
  };
  if constexpr (chosen.folds == folding::never) {
    return commit_each(values);
  } else {
    const fold_for<Call, row, chosen.folds> fold(reinterpret_cast<row*>(cell), values);
    return fold.old_value(fold.leads() ? commit_each(fold.total()) : fold.total());
  }
}

template <class Call, class T>
FLOATOMIC_FUNCTION T update_per_member(T* cell, T value) {
  constexpr strategy takes = plan_of<Call, T>().takes;
  auto* const members = reinterpret_cast<member_of<T>*>(cell);
  auto values = detail::from_bytes<members_of<T>>(value);
  if constexpr (takes == strategy::members_together) {
    values = detail::add_together<Call>(members, values);
  } else {
    if constexpr (takes != strategy::each_member) {
      if ((takes == strategy::one_word_if_aligned || Call::primitives::is_global(cell)) &&
          detail::is_aligned_to<sizeof(T)>(cell)) {
        return detail::update_one_word<Call>(cell, value);
      }
    }
    for (int i = 0; i < member_count<T>; ++i) {
      values.at[i] = detail::update_one_word<Call>(members + i, values.at[i]);
    }
  }
  detail::copy_bytes(value, values);
  return value;
}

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

// A struct of many members is updated as a row of small structs. The code then stays the same size,
// however many members there are.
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
