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

template <class Lanes>
class lane_group {
  using mask = typename Lanes::mask;

 public:
  // Groups lanes by address. Finding every equal address costs more than finding runs of
  // neighbours, which sorted input gives.
  template <bool Thorough>
  static FLOATOMIC_FUNCTION lane_group of(const void* cell) {
    lane_group group;
    if constexpr (Thorough && Lanes::matches) {
      group.peers_ = Lanes::match(group.active_, cell);
      group.any_shared_ = Lanes::ballot(group.active_, group.peers_ != group.self()) != 0;
    } else {
      group.find_run(cell);
    }
    return group;
  }

  // Whether this lane performs the update of its group.
  FLOATOMIC_FUNCTION bool leads() const { return (peers_ & above()) == 0; }

  // Combines the values of the group's lanes up to this one, so the leader gets the total.
  // Cost: two shuffles for each doubling of the largest group.
  template <class T, class Combine>
  FLOATOMIC_FUNCTION T scan(T value, Combine combine) const {
    if (!any_shared_) return value;
    sync();  // What a lane wrote earlier must precede the update made on its behalf.
    int source = previous(peers_);
    do {
      const bool has_source = source != id_;
      const T earlier = shuffle(value, source);
      const int further = shuffle(source, source);
      if (has_source) value = combine(earlier, value);
      source = further == source ? id_ : further;
    } while (Lanes::ballot(active_, source != id_) != 0);
    return value;
  }

  // What this lane would have found had the group updated one by one, in lane order.
  template <class T, class Combine>
  FLOATOMIC_FUNCTION T own_old_value(T leaders_old, T scanned, Combine combine) const {
    if (!any_shared_) return leaders_old;
    const T old = shuffle(leaders_old, Lanes::highest(peers_));
    const int source = previous(peers_);
    const T earlier = shuffle(scanned, source);
    return source == id_ ? old : combine(old, earlier);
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
    for (auto& word : words.at) word = Lanes::shuffle(active_, word, source);
    return detail::from_bytes<T>(words);
  }

 private:
  // The mask is read once: which lanes run together may change at any later moment.
  FLOATOMIC_FUNCTION lane_group() : active_(Lanes::active()), id_(Lanes::id()), peers_(self()) {}

  FLOATOMIC_FUNCTION mask self() const { return mask{1} << id_; }
  FLOATOMIC_FUNCTION mask below() const { return self() - 1; }
  FLOATOMIC_FUNCTION mask above() const { return ~(below() | self()); }

  // The nearest of the lanes below this one, or else this one.
  FLOATOMIC_FUNCTION int previous(mask lanes) const {
    return (lanes & below()) != 0 ? Lanes::highest(lanes & below()) : id_;
  }

  FLOATOMIC_FUNCTION void find_run(const void* cell) {
    const int neighbour = previous(active_);
    const bool follows = shuffle(cell, neighbour) == cell && neighbour != id_;
    const mask followers = Lanes::ballot(active_, follows);
    any_shared_ = followers != 0;
    if (!any_shared_) return;
    const mask heads = active_ & ~followers;
    const mask later_heads = heads & above();
    const mask own_head = mask{1} << Lanes::highest(heads & ~above());
    const mask next_head = later_heads & (~later_heads + 1);
    peers_ = active_ & (next_head - own_head);  // Wraps to the top lane if no head follows.
  }

  mask active_;
  int id_;
  mask peers_;
  bool any_shared_ = false;
};

// Runs `update(total)` once for each group of lanes, and gives each lane its own old value.
template <class Lanes, bool Thorough, bool Returns, class T, class Combine, class Update>
FLOATOMIC_FUNCTION T fold_lanes(const T* cell, T value, Combine combine, Update update) {
  const auto group = lane_group<Lanes>::template of<Thorough>(cell);
  const T scanned = group.scan(value, combine);
  T old = scanned;
  if (group.leads()) old = update(scanned);
  group.finish();
  if constexpr (Returns) old = group.own_old_value(old, scanned, combine);
  return old;
}

}  // namespace floatomic::detail
