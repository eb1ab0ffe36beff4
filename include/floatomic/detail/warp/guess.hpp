// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/plan/plan.hpp>
#include <floatomic/detail/warp/meeting.hpp>

#include <cstdint>

// Where an update is quick without folding, it must not pay much for finding that no lanes share a
// cell. So a back end may guess from the lanes' addresses, in a few instructions. A wrong guess
// costs only time. These are the questions, with the answers for lanes that make no guesses.
namespace floatomic::detail {

template <class Lanes, folding When, class Cell>
FLOATOMIC_FUNCTION bool is_worth_folding([[maybe_unused]] const Cell* cell) {
  // Without a match, finding the groups is as cheap as a guess.
  if constexpr (!Lanes::matches) {
    return true;
  } else if constexpr (When == folding::if_ten_share) {
    return Lanes::ten_share(cell);
  } else {
    return Lanes::template glance < When == folding::if_any_share > (cell, sizeof(Cell));
  }
}

// Whether most lanes seem to share their cell with others.
template <class Lanes>
FLOATOMIC_FUNCTION bool repeat_often([[maybe_unused]] meeting<Lanes> met,
                                     [[maybe_unused]] std::uint32_t cell) {
  if constexpr (Lanes::matches) {
    return Lanes::repeat_often(met.lanes, cell);
  } else {
    return true;
  }
}

}  // namespace floatomic::detail
