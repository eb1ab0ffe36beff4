// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/warp/meeting.hpp>

// Transposition: adds rows of neighbouring cells in a fraction of the requests to memory.
//
// Problem. If all lanes add their x, then their y and then their z, each of the three instructions
// touches every lane's row, and memory gets three requests for each row.
//
// Idea. Lanes that touch one sector in one instruction share a request. So, after folding, the
// lanes form crews with a lane for each cell of a row, and a crew adds one row at a time:
//
//                         lane with row A    lane with row B    lane with row C
//   first instruction     A.x                A.y                A.z
//   second instruction    B.x                B.y                B.z
//   third instruction     C.x                C.y                C.z
//
// Crews are made of the lanes that are here, whichever those are, so this works in a divergent
// loop.
//
// Invariant. Each cell of each leader's total is added exactly once, by one lane of its crew. A
// lane that leads no group has no row, and only carries. The last few lanes, too few for a crew,
// add their own rows.
//
// Cost. A shuffle for each address and for all values but one. It gains nothing on a lone lane.
namespace floatomic::detail {

// A lane without a crew has position 0, and stands in for all its mates.
template <int Count>
struct crew {
  pack<int, Count> mates;  // In the order of their positions, this lane among them.
  int position;
  bool is_complete;
};

template <int Count, class Lanes>
FLOATOMIC_FUNCTION crew<Count> crew_of(meeting<Lanes> met) {
  using mask = typename Lanes::mask;
  const int lanes_below = Lanes::count(met.lanes & met.lower_lanes());
  const int position = static_cast<int>(static_cast<unsigned>(lanes_below) % Count);
  const bool is_complete = lanes_below - position + Count <= Lanes::count(met.lanes);
  crew<Count> found{{}, is_complete ? position : 0, is_complete};
  if (met.is_full()) {
    for (int i = 0; i < Count; ++i) found.mates.at[i] = met.id - position + i;
  } else {
    // The lanes from the crew's first one upward.
    mask remaining = met.lanes & ~met.lower_lanes();
    for (int i = 0; i < Count - 1; ++i) {
      if (i < position) remaining |= mask{1} << Lanes::highest(met.lanes & ~remaining);
    }
    for (int& mate : found.mates.at) {
      const mask lowest = remaining & (0 - remaining);
      mate = Lanes::highest(lowest | 1U);
      remaining ^= lowest;
    }
  }
  for (int& mate : found.mates.at) mate = is_complete ? mate : met.id;
  return found;
}

// `row` is null in a lane that only carries. `add(Member*, Member)` is one atomic add.
template <class Lanes, class Member, int Count, class Add>
FLOATOMIC_FUNCTION void transpose_and_add(meeting<Lanes> met, Member* row,
                                          const pack<Member, Count>& values, Add add) {
  const crew<Count> own = detail::crew_of<Count>(met);
  const auto wrapped = [](int position) { return position < Count ? position : position - Count; };
  // In each step a lane reads from the mate so many positions on, and serves the one so many back.
  pack<Member, Count> received;
  received.at[0] = detail::pick(values, own.position);
  FLOATOMIC_UNROLL
  for (int step = 1; step < Count; ++step) {
    received.at[step] = met.read_from(detail::pick(own.mates, wrapped(own.position + step)),
                                      detail::pick(values, wrapped(own.position + Count - step)));
  }
  met.sync();  // What each lane wrote earlier precedes the adds that are made for it.
  FLOATOMIC_UNROLL
  for (int mate = 0; mate < Count; ++mate) {
    Member* const mates_row = met.read_from(own.mates.at[mate], row);
    const int column = own.is_complete ? own.position : wrapped(Count - mate);
    const Member value = detail::pick(received, wrapped(mate + Count - own.position));
    if (mates_row != nullptr) add(mates_row + column, value);
  }
  met.sync();
}

}  // namespace floatomic::detail
