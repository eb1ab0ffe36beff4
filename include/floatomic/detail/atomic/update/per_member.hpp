// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/one_word.hpp>
#include <floatomic/detail/atomic/update/vector_add.hpp>
#include <floatomic/detail/warp/transpose.hpp>

// Updates a struct whose members may change one by one. Treating each as a cell of its own is
// always right; the other strategies spend fewer trips to memory. Each function returns the
// members' old values.
namespace floatomic::detail {

template <class Call>
struct commit_member {
  template <class Member>
  FLOATOMIC_FUNCTION void operator()(Member* cell, Member value) const {
    detail::commit<Call>(cell, value);
  }
};

template <class Call, class Member, int Count>
FLOATOMIC_FUNCTION pack<Member, Count> commit_members(Member* cell, pack<Member, Count> values) {
  if constexpr (plan_of<Call, pack<Member, Count>>().in_global == writing::vector_add) {
    if (Call::primitives::is_global(cell)) {
      detail::add_in_vectors<Call>(cell, values);
      return values;
    }
  }
  for (int i = 0; i < Count; ++i) values.at[i] = detail::commit<Call>(cell + i, values.at[i]);
  return values;
}

// Lanes fold whole structs, so that they find their groups once and not for each member.
template <class Call, class Member, int Count>
FLOATOMIC_FUNCTION pack<Member, Count> add_together(Member* cell, pack<Member, Count> values) {
  using all = pack<Member, Count>;
  constexpr update_plan chosen = plan_of<Call, all>();
  if constexpr (chosen.takes == strategy::transposed) {
    detail::add_transposed<typename Call::primitives::lanes, form_for<Call, all>, chosen.folds>(
        cell, values, commit_member<Call>{});
    return values;
  } else if constexpr (chosen.folds == folding::never) {
    return detail::commit_members<Call>(cell, values);
  } else {
    const fold_for<Call, all, chosen.folds> fold(reinterpret_cast<all*>(cell), values);
    return fold.old_value(fold.leads() ? detail::commit_members<Call>(cell, fold.total())
                                       : fold.total());
  }
}

template <class Call, class T>
FLOATOMIC_FUNCTION T update_per_member(T* cell, T value) {
  constexpr strategy takes = plan_of<Call, T>().takes;
  auto* const members = reinterpret_cast<member_of<T>*>(cell);
  auto values = detail::from_bytes<members_of<T>>(value);
  if constexpr (takes == strategy::members_together || takes == strategy::transposed) {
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

}  // namespace floatomic::detail
