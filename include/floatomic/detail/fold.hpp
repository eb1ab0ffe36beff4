// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/bits.hpp>

#include <cstdint>

// Combines the updates of lanes that hit one cell. Lanes is a back end's view of a warp or wave:
//   mask                          an unsigned word with a bit for each lane
//   int id()
//   mask active()                 any set of lanes that are here together, this one included
//   mask ballot(mask, bool)
//   uint32_t shuffle(mask, uint32_t, int source)
//   void sync(mask)               orders memory accesses among the lanes
//   int highest(mask)
//   mask match(mask, uint32_t)    the lanes with the same word, if `matches`
//   bool glance(uint32_t, bool)   a quick guess that folding pays, if `matches`
namespace floatomic::detail {

// A scan may work on another form of its values, as in scan_form.hpp. This is the value itself.
struct by_value {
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

  // Until this is called, a lane is alone. The mask is read once: which lanes run together may
  // change at any later moment.
  FLOATOMIC_FUNCTION void meet() {
    active_ = Lanes::active();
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
  static FLOATOMIC_FUNCTION bool is_worth_trying([[maybe_unused]] const void* cell,
                                                 [[maybe_unused]] bool is_eager = false) {
    if constexpr (Lanes::matches) {
      return Lanes::glance(static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(cell)),
                           is_eager);
    } else {
      return true;
    }
  }

  // Groups the lanes by cell, and combines the values of each group up to this lane, so that its
  // leader gets the total.
  template <class Form = by_value, class T, class Combine>
  FLOATOMIC_FUNCTION T gather(mask lanes, const void* cell, T value, Combine combine) {
    any_shared_ = find_groups(lanes, reinterpret_cast<std::uintptr_t>(cell));
    if (!any_shared_) return value;
    Lanes::sync(lanes);  // What a lane wrote earlier must precede the update made on its behalf.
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

  // What this lane would have found had its group updated one by one, in lane order.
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

  // May miss lanes that share a cell, which only costs time. False if it finds none.
  FLOATOMIC_FUNCTION bool find_groups(mask lanes, std::uint64_t address) {
    const auto any = [&](bool vote) { return Lanes::ballot(lanes, vote) != 0; };
    const auto low = static_cast<std::uint32_t>(address);
    const auto high = static_cast<std::uint32_t>(address >> 32);
    const int neighbour = lanes == ~mask{0} && id_ > 0 ? id_ - 1 : nearest_below(lanes);
    const int last = Lanes::highest(lanes);
    const std::uint32_t neighbours_low = shuffle(lanes, low, neighbour);
    const bool follows = neighbours_low == low && neighbour >= 0;
    if (!Lanes::matches && !any(follows)) return false;
    if (any(shuffle(lanes, high, last) != high)) return false;

    // A match takes longer the more addresses differ, and sorted input can do without.
    if constexpr (Lanes::matches) {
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
  int leader_ = 0;    // The last lane of the group.
  int previous_ = 0;  // The group's lane before this one; set only if any_shared_.
  bool any_shared_ = false;
};

// Runs `update(total)` once for each group of lanes, and gives each lane its own old value.
template <class Lanes, bool Returns, class Form = by_value, class T, class Combine, class Update>
FLOATOMIC_FUNCTION T fold_lanes(const void* cell, T value, Combine combine, Update update,
                                bool is_eager = false) {
  using mask = typename Lanes::mask;
  lane_group<Lanes> group;
  if (group.is_worth_trying(cell, is_eager)) {
    group.meet();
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
