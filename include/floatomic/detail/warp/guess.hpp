// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/plan/plan.hpp>
#include <floatomic/detail/warp/meeting.hpp>

#include <cstdint>
#include <type_traits>

// Where an update is quick without folding, it must not pay much for finding that no lanes share a
// cell. So a back end may guess from the lanes' addresses, in a few instructions. A wrong guess
// costs only time. These are the questions, with the answers for lanes that make no guesses.
namespace floatomic::detail {

template <class Lanes, folding When, class Cell>
FLOATOMIC_FUNCTION bool is_worth_folding([[maybe_unused]] const Cell* cell) {
  // Without a match, finding the groups is as cheap as a guess.
  if constexpr (When == folding::never || When == folding::always || !Lanes::matches) {
    return When != folding::never;
  } else if constexpr (When == folding::if_ten_share) {
    return Lanes::ten_share(cell);
  } else {
    return Lanes::template glance < When == folding::if_any_share > (cell, sizeof(Cell));
  }
}

template <class Lanes, class Cell>
FLOATOMIC_FUNCTION bool may_be_hot([[maybe_unused]] const Cell* cell) {
  if constexpr (Lanes::matches) {
    return Lanes::looks_hot(cell);
  } else {
    return true;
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

// Whether the cells never fall from lane to lane, and rise at least once.
template <class Lanes>
FLOATOMIC_FUNCTION bool are_in_order(meeting<Lanes> met, std::uint32_t cell) {
  const std::uint32_t neighbours = met.read_from(met.nearest_below(met.lanes), cell);
  const bool falls = met.any(cell < neighbours), rises = met.any(cell > neighbours);
  return rises && !falls;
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
