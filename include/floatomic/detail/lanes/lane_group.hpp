// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>

#include <cstdint>

// Finds the lanes that hit one cell. Lanes is a back end's view of a warp or wave:
//   mask                          an unsigned word with a bit for each lane
//   int id()
//   mask active()                 any set of lanes that are here together, this one included
//   mask ballot(mask, bool)
//   uint32_t shuffle(mask, uint32_t, int source)
//   void sync(mask)               orders memory accesses among the lanes
//   int highest(mask)
// If `matches`:
//   mask match(mask, uint32_t)    the lanes with the same word
//   bool all_match(mask, word64)
//   bool glance<IsEager>(address, size)   a quick guess that folding pays
//   spread survey(address)        unknown, unless all lanes are here and get the same answer
// If `reduces` as well:
//   uint32_t greatest(mask, uint32_t)
//
// Lanes may split and regroup between any two of these calls. So every lane of a mask must reach
// every call made with that mask, and a branch around such a call may depend only on the mask or
// on a vote taken under it. A guess reads a mask of its own, and so is no such vote.
namespace floatomic::detail {

// A scan may work on another form of its values, as in scan_form.hpp. This is the value itself.
struct by_value {
  static constexpr bool picks_one = false;  // Whether a total is always one of its values.

  template <class T>
  static FLOATOMIC_FUNCTION T rank(const T& value) {
    return value;
  }
  template <class T>
  static FLOATOMIC_FUNCTION T value_at(const T& rank) {
    return rank;
  }
  template <class T, class Combine>
  static FLOATOMIC_FUNCTION T join(const T& earlier, const T& later, Combine combine) {
    return combine(earlier, later);
  }
};

template <class Lanes>
class lane_group {
 public:
  using mask = typename Lanes::mask;

  // Until this is called, a lane is alone. The caller reads `Lanes::active()` itself, once, in a
  // function that serves one operation on one type. Were it read here, a build without inlining
  // could bring the lanes of an add and of a max together.
  FLOATOMIC_FUNCTION void meet(mask active) {
    active_ = active;
    leader_ = id_ = Lanes::id();
  }

  // Runs `step(active lanes)`. A full warp gets code of its own, as shuffles under a constant mask
  // need no run-time check that the lanes agree on it.
  template <class Step>
  FLOATOMIC_FUNCTION void together(Step step) const {
    if (active_ == ~mask{0}) {
      step(~mask{0});
    } else {
      step(active_);
    }
  }

  // Most updates share no cell, and must not pay for the rest.
  template <class Cell>
  static FLOATOMIC_FUNCTION bool is_worth_trying([[maybe_unused]] const Cell* cell,
                                                 [[maybe_unused]] bool is_eager = false) {
    if constexpr (Lanes::matches) {
      return is_eager ? Lanes::template glance<true>(cell, sizeof(Cell))
                      : Lanes::template glance<false>(cell, sizeof(Cell));
    } else {
      return true;
    }
  }

  // Groups the lanes by cell, and combines the values of each group up to this lane, so that its
  // leader gets the total.
  template <class Form = by_value, class T, class Combine>
  FLOATOMIC_FUNCTION T gather(mask lanes, const void* cell, T value, Combine combine) {
    const word64 address = reinterpret_cast<std::uintptr_t>(cell);
    constexpr bool elects = Form::picks_one && Lanes::reduces;
    if constexpr (Lanes::matches) {
      if ((elects || lanes == ~mask{0}) && Lanes::all_match(lanes, address)) {
        share(lanes);
        if constexpr (elects) {
          return elect<Form>(lanes, value);
        } else {
          return scan_all(value, combine);
        }
      }
    }
    if (!find_groups(lanes, address)) return value;
    share(lanes);
    auto total = Form::rank(value);
    int source = previous_;
    // Each round doubles the reach. Voting to stop early takes longer than the rounds it saves.
    for (int reach = 1; reach < width; reach *= 2) {
      const auto earlier = shuffle(lanes, total, source);
      if (source >= 0) total = Form::join(earlier, total, combine);
      if (2 * reach < width) source = shuffle(lanes, source, source);
    }
    return Form::template value_at<T>(total);
  }

  // What this lane would have found had its group updated one by one.
  template <class T, class Combine>
  FLOATOMIC_FUNCTION T own_old_value(mask lanes, T leaders_old, T gathered, Combine combine) const {
    const T old = shuffle(lanes, leaders_old, leader_);
    const T earlier = shuffle(lanes, gathered, previous_);
    return previous_ >= 0 ? combine(old, earlier) : old;
  }

  // Whether this lane performs the update of its group.
  FLOATOMIC_FUNCTION bool leads() const { return leader_ == id_; }
  FLOATOMIC_FUNCTION bool any_shared() const { return any_shared_; }
  FLOATOMIC_FUNCTION int id() const { return id_; }

  template <class T>
  static FLOATOMIC_FUNCTION T shuffle(mask lanes, const T& value, int source) {
    auto words = detail::from_bytes<pack<std::uint32_t, (sizeof(T) + 3) / 4>>(value);
    for (auto& word : words.at) word = Lanes::shuffle(lanes, word, source & (width - 1));
    return detail::from_bytes<T>(words);
  }

 private:
  static constexpr int width = 8 * sizeof(mask);

  FLOATOMIC_FUNCTION mask below() const { return (mask{1} << id_) - 1; }

  // Negative, and yet this lane's own number to a shuffle.
  FLOATOMIC_FUNCTION int no_lane() const { return id_ - width; }

  FLOATOMIC_FUNCTION int nearest_below(mask lanes) const {
    return (lanes & below()) != 0 ? Lanes::highest(lanes & below()) : no_lane();
  }

  // What a lane wrote earlier must precede the update made on its behalf.
  FLOATOMIC_FUNCTION void share(mask lanes) {
    any_shared_ = true;
    Lanes::sync(lanes);
  }

  // One cell for all: the lane with the winning value leads, and counts as the first to update.
  // Cost: one instruction for each 32 bits compared, in place of a scan.
  template <class Form, class T>
  FLOATOMIC_FUNCTION T elect(mask lanes, const T& value) {
    bool is_best = true;
    Form::for_each_key(value, [&](auto key) {
      for (int shift = sizeof(key) > 4 ? 32 : 0; shift >= 0; shift -= 32) {
        const auto digit = static_cast<std::uint32_t>(key >> shift);
        is_best &= Lanes::greatest(lanes, is_best ? digit : 0) == digit;
      }
    });
    leader_ = Lanes::highest(Lanes::ballot(lanes, is_best));
    previous_ = leads() ? no_lane() : leader_;
    return value;
  }

  // One cell for a full warp: each lane knows its sources without asking.
  template <class T, class Combine>
  FLOATOMIC_FUNCTION T scan_all(T value, Combine combine) {
    leader_ = width - 1;
    previous_ = id_ - 1;
    for (int reach = 1; reach < width; reach *= 2) {
      const T earlier = shuffle(~mask{0}, value, id_ - reach);
      if (id_ >= reach) value = combine(earlier, value);
    }
    return value;
  }

  // May miss lanes that share a cell, which only costs time. False if it finds none.
  FLOATOMIC_FUNCTION bool find_groups(mask lanes, word64 address) {
    const auto any = [&](bool vote) { return Lanes::ballot(lanes, vote) != 0; };
    const auto low = static_cast<std::uint32_t>(address);
    const auto high = static_cast<std::uint32_t>(address >> 32);
    const int neighbour = lanes == ~mask{0} && id_ > 0 ? id_ - 1 : nearest_below(lanes);
    const std::uint32_t neighbours_low = shuffle(lanes, low, neighbour);
    const bool follows = neighbours_low == low && neighbour >= 0;
    if constexpr (!Lanes::matches) {
      if (!any(follows) || any(shuffle(lanes, high, Lanes::highest(lanes)) != high)) return false;
    } else {
      if (!Lanes::all_match(lanes, high)) return false;
      // A match takes longer the more addresses differ, and sorted input can do without.
      if (any(low < neighbours_low)) {
        const mask peers = Lanes::match(lanes, low);
        previous_ = nearest_below(peers);
        leader_ = Lanes::highest(peers);
        return true;
      }
    }
    previous_ = follows ? neighbour : no_lane();
    const mask later_heads = Lanes::ballot(lanes, !follows) & ~below() << 1;
    // The second factor has the bits below the next head, or all bits if there is none.
    leader_ = Lanes::highest(lanes & ((later_heads - 1) & ~later_heads));
    return true;
  }

  mask active_ = 0;
  int id_ = 0;
  int leader_ = 0;    // The lane that holds the group's total.
  int previous_ = 0;  // The lane that holds the total before this one; set only if any_shared_.
  bool any_shared_ = false;
};

}  // namespace floatomic::detail
