// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/lanes.hpp>
#include <floatomic/detail/plan/plan.hpp>

#include <type_traits>

// Most updates share no cell with another lane, and must not pay for folding. So a back end may
// guess from the lanes' addresses, in a few instructions. A wrong guess costs only time. These are
// the questions, with the answers for lanes that make no guesses.
namespace floatomic::detail {

template <class Lanes, class Cell>
FLOATOMIC_FUNCTION bool is_worth_folding([[maybe_unused]] const Cell* cell, folding when) {
  if (when == folding::never) return false;
  if constexpr (Lanes::matches) {
    return when == folding::if_any_share ? Lanes::template glance<true>(cell, sizeof(Cell))
                                         : Lanes::template glance<false>(cell, sizeof(Cell));
  } else {
    return true;  // Without a match, finding the groups is as cheap as a guess.
  }
}

// Lanes may be void.
template <class Lanes>
FLOATOMIC_FUNCTION spread survey([[maybe_unused]] const void* cell) {
  if constexpr (!std::is_void_v<Lanes>) {
    if constexpr (Lanes::matches) return Lanes::survey(cell);
  }
  return spread::unknown;
}

}  // namespace floatomic::detail
