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
//   mask match(mask, const void*) the lanes with the same address, if `matches`
namespace floatomic::detail {

// A scan may work on another form of its values, as ranking.hpp offers. This is the value itself.
struct unranked {
  template <class T>
  static FLOATOMIC_FUNCTION T rank(const T& value) {
    return value;
  }
  template <class T>
  static FLOATOMIC_FUNCTION T value_at(const T& rank) {
    return rank;
  }
};

template <class Lanes>
class lane_group {
  using mask = typename Lanes::mask;
  static constexpr int width = 8 * sizeof(mask);

 public:
  // Groups lanes by address. Finding every equal address costs more than finding runs of
  // neighbours, which sorted input gives.
  template <bool Thorough>
  static FLOATOMIC_FUNCTION lane_group of(const void* cell) {
    lane_group group;
    if constexpr (Thorough && Lanes::matches) {
      group.find_all(cell);
    } else {
      group.find_run(cell);
    }
    return group;
  }

  // Whether this lane performs the update of its group.
  FLOATOMIC_FUNCTION bool leads() const { return leader_ == id_; }

  // Combines the values of the group's lanes up to this one, so the leader gets the total.
  // Cost: two shuffles for each doubling of the largest group.
  template <class Form = unranked, class T, class Combine>
  FLOATOMIC_FUNCTION T scan(T value, Combine combine) const {
    if (!any_shared_) return value;
    sync();  // What a lane wrote earlier must precede the update made on its behalf.
    auto total = Form::rank(value);
    int source = previous_;
    do {
      const auto earlier = shuffle(total, source);
      if (source >= 0) total = combine(earlier, total);
      source = shuffle(source, source);
    } while (Lanes::ballot(active_, source >= 0) != 0);
    return Form::template value_at<T>(total);
  }

  // What this lane would have found had the group updated one by one, in lane order.
  template <class T, class Combine>
  FLOATOMIC_FUNCTION T own_old_value(T leaders_old, T scanned, Combine combine) const {
    if (!any_shared_) return leaders_old;
    const T old = shuffle(leaders_old, leader_);
    const T earlier = shuffle(scanned, previous_);
    return previous_ >= 0 ? combine(old, earlier) : old;
  }

  // No lane may go on before the update made on its behalf.
  FLOATOMIC_FUNCTION void finish() const {
    if (any_shared_) sync();
  }

  FLOATOMIC_FUNCTION void sync() const { Lanes::sync(active_); }

  FLOATOMIC_FUNCTION int id() const { return id_; }

  FLOATOMIC_FUNCTION bool is_active(int lane) const { return (active_ >> lane & 1U) != 0; }

  template <class T>
  FLOATOMIC_FUNCTION T shuffle(const T& value, int source) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): pointers are shuffled too
    auto words = detail::from_bytes<pack<std::uint32_t, (sizeof(T) + 3) / 4>>(value);
    for (auto& word : words.at) word = Lanes::shuffle(active_, word, source & (width - 1));
    return detail::from_bytes<T>(words);
  }

 private:
  // The mask is read once: which lanes run together may change at any later moment.
  FLOATOMIC_FUNCTION lane_group() : active_(Lanes::active()), id_(Lanes::id()), leader_(id_) {}

  FLOATOMIC_FUNCTION mask below() const { return (mask{1} << id_) - 1; }

  // Negative, and yet this lane's own number to a shuffle.
  FLOATOMIC_FUNCTION int no_lane() const { return id_ - width; }

  FLOATOMIC_FUNCTION int nearest_below(mask lanes) const {
    return (lanes & below()) != 0 ? Lanes::highest(lanes & below()) : no_lane();
  }

  FLOATOMIC_FUNCTION void find_all(const void* cell) {
    const mask peers = Lanes::match(active_, cell);
    previous_ = nearest_below(peers);
    leader_ = Lanes::highest(peers);
    any_shared_ = Lanes::ballot(active_, previous_ >= 0) != 0;
  }

  FLOATOMIC_FUNCTION void find_run(const void* cell) {
    const int neighbour = nearest_below(active_);
    const bool follows = shuffle(cell, neighbour) == cell && neighbour >= 0;
    const mask followers = Lanes::ballot(active_, follows);
    any_shared_ = followers != 0;
    if (!any_shared_) return;
    previous_ = follows ? neighbour : no_lane();
    const mask later_heads = active_ & ~followers & ~below() << 1;
    // The second factor has the bits below the next head, or all bits if there is none.
    leader_ = Lanes::highest(active_ & ((later_heads - 1) & ~later_heads));
  }

  mask active_;
  int id_;
  int leader_;        // The last lane of the group.
  int previous_ = 0;  // The group's lane before this one; set only if any_shared_.
  bool any_shared_ = false;
};

// Runs `update(total)` once for each group of lanes, and gives each lane its own old value.
template <class Lanes, bool Thorough, bool Returns, class Form = unranked, class T, class Combine,
          class Update>
FLOATOMIC_FUNCTION T fold_lanes(const void* cell, T value, Combine combine, Update update) {
  const auto group = lane_group<Lanes>::template of<Thorough>(cell);
  const T scanned = group.template scan<Form>(value, combine);
  T old = scanned;
  if (group.leads()) old = update(scanned);
  group.finish();
  if constexpr (Returns) old = group.own_old_value(old, scanned, combine);
  return old;
}

}  // namespace floatomic::detail
