// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/warp/gather.hpp>

namespace floatomic::detail {

// Lane folding: one update of memory for all lanes of a warp that hit the same cell.
//
// Problem. Memory serves the atomics on one cell one after the other, so 32 lanes on one cell take
// 32 turns, and many more in a CAS loop.
//
// Idea. The lanes combine their values in registers, and one of them updates the cell with the
// total.
//  1. Guess whether as many lanes share cells as `When` asks for (guess.hpp). If not, each lane is
//     a group of its own, and nothing more is spent.
//  2. Meet: read which lanes are here together (meeting.hpp).
//  3. Sort those into groups by cell, and combine each group's values (gather.hpp).
//  4. The leader of each group updates the cell. That is the caller's step.
//  5. Each lane works out its old value: the leader's, combined with the values of the lanes that
//     count as earlier.
//
//   lane                     0    1    2    3      The cells a and b hold 10 and 20.
//   adds, to                 1,a  2,a  4,a  8,b
//   total() after step 3     1    3    7    8      Lanes 2 and 3 lead. They add 7 and 8,
//   old_value()              10   11   13   20     and find 10 and 20.
//
// Invariants.
//  - Each lane's value reaches its cell exactly once, in the total of its own leader.
//  - The cell and the old values are as if the group's lanes had updated one by one, with no other
//    thread in between; a float sum may round differently. Values that could overflow together
//    are not folded.
//  - Any set of lanes may meet, and guesses may be wrong: that changes only the time taken.
//  - If groups formed, the lanes are synchronised before and after step 4, so a lane's other memory
//    accesses stay on their side of the update that is made for it.
//
// Cost. A guess is a few warp instructions, and a fold a few dozen. It loses where few lanes share
// cells and the guess says that many do.
//
// Every lane that constructs a lane_fold must call old_value(), whether or not it wants the result.
// Without inlining, all callers of one instantiation can meet, so they must agree on what a value
// means and on the warp instructions that follow. Form (scan_form.hpp) and Returns see to that.
template <class Lanes, class Form, bool Returns, folding When>
class lane_fold {
  using T = typename Form::value_type;

 public:
  // Steps 1 to 3. A caller that knows better passes false for `should_try`.
  template <class Cell>
  FLOATOMIC_FUNCTION lane_fold(const Cell* cell, T value, bool should_try = true) : total_(value) {
    if (!should_try || !detail::is_worth_folding<Lanes, When>(cell)) return;
    // The mask is read right here, in code that serves one operation on one type. In a shared
    // helper, a build without inlining could bring the lanes of an add and of a max together. The
    // lanes that meet may come from several guesses, but all of them chose to fold.
    met_ = {Lanes::active(), Lanes::id()};
    links_.leader = met_.id;
    const cell_key key = detail::key_of(cell);
    has_groups_ = detail::gather<Form, false, Returns>(met_, key, total_, links_);
  }

  // Whether this lane must update the cell, with total().
  FLOATOMIC_FUNCTION bool leads() const { return links_.leader == met_.id; }
  FLOATOMIC_FUNCTION T total() const { return total_; }

  // Step 5. A leader passes what its update found, and another lane any value. The result means
  // something only if Returns.
  FLOATOMIC_FUNCTION T old_value(T found) const {
    if (!has_groups_) return found;
    return met_.is_full()
               ? detail::hand_out_old_values<Form, Returns>(met_.as_full(), links_, total_, found)
               : detail::hand_out_old_values<Form, Returns>(met_, links_, total_, found);
  }

 private:
  T total_;
  // Until a lane meets others, these zeros make it its own leader.
  meeting<Lanes> met_{};
  group_links links_{};
  bool has_groups_ = false;
};

}  // namespace floatomic::detail
