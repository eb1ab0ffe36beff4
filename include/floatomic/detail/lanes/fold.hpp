// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/lanes/lane_group.hpp>

namespace floatomic::detail {

// How many lanes must seem to share cells for folding to be tried.
enum class folding { if_many, if_any, never };

// Runs `update(total)` once for each group of lanes, and gives each lane its own old value.
template <class Lanes, bool Returns, class Form = by_value, class Cell, class T, class Combine,
          class Update>
FLOATOMIC_FUNCTION T fold_lanes(const Cell* cell, T value, Combine combine, Update update,
                                folding when = folding::if_many) {
  using mask = typename Lanes::mask;
  lane_group<Lanes> group;
  if (when != folding::never && group.is_worth_trying(cell, when == folding::if_any)) {
    // The lanes that meet may come from several guesses, but all of them chose to fold.
    group.meet(Lanes::active());
    group.together(
        [&](mask lanes) { value = group.template gather<Form>(lanes, cell, value, combine); });
  }
  T old = group.leads() ? update(value) : value;
  if (group.any_shared()) {
    group.together([&](mask lanes) {
      Lanes::sync(lanes);  // No lane may go on before the update made on its behalf.
      if constexpr (Returns) old = group.own_old_value(lanes, old, value, combine);
    });
  }
  return old;
}

}  // namespace floatomic::detail
