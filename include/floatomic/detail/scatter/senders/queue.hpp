// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/direct.hpp>

#include <cstdint>

// The sender that puts a thread's neighbouring updates into one instruction.
//
// Problem. Memory serves one request for each sector of 32 bytes that an instruction touches. If
// every lane updates three neighbouring cells, its three instructions make three requests.
//
// Idea. Each thread notes its updates in a few slots of scratch memory. The lanes whose slots are
// full then send them together, thread after thread:
//
//                        lane 0   lane 1   lane 2   lane 3
//   first instruction    A.x      A.y      A.z      B.x        A is lane 0's queue,
//   second instruction   B.y      B.z      C.x      C.y        B is lane 1's, and so on.
//   third instruction    C.z      D.x      D.y      D.z
//
// No indices are compared, so this finds neighbours along any axis, and in loops of any length.
//
// Invariant. Only a thread itself writes its slots. Others read them only in a meeting with it,
// between two synchronisations.
//
// Cost. Some thirty instructions for an update. It loses where the lanes were side by side already,
// and where they are seldom full together.
namespace floatomic::detail {

// The lane that has `rank` of these lanes below it.
template <class Lanes>
FLOATOMIC_FUNCTION std::uint32_t lane_of_rank(meeting<Lanes> met, std::uint32_t rank) {
  constexpr std::uint32_t width = meeting<Lanes>::width;
  std::uint32_t lane = 0;
  FLOATOMIC_UNROLL
  for (std::uint32_t step = width / 2; step > 0; step /= 2) {
    if (Lanes::count(met.lanes << (width - lane - step)) <= static_cast<int>(rank)) lane += step;
  }
  return lane;
}

template <class S>
FLOATOMIC_INLINED queue_header& own_queue(std::uint32_t distance, std::uint32_t words) {
  const auto thread = static_cast<std::uint32_t>(active_primitives<S>::thread_in_block());
  return *static_cast<queue_header*>(
      active_primitives<S>::scratch_at(detail::place_of_part<S>(distance) + 4 * thread * words));
}

template <class Op, class Number, class S>
class queue {
 public:
  static __attribute__((noinline)) FLOATOMIC_FUNCTION void add(std::uint32_t format, Number* cell,
                                                               Number value) {
    const queue own(format);
    const std::uint32_t taken = own.header_->taken;
    slots_of(own.header_)[taken] = {detail::low_word_of(cell) | 1U,
                                    detail::from_bytes<words>(value)};
    own.header_->taken = taken + 1;
    if (taken == 0)
      own.header_->drain = detail::from_bytes<pack<std::uint32_t, 2>>(drain_function{&drain});
    if (taken + 1 == own.slots()) own.meet_and_send(cell);
  }

 private:
  using lanes = typename active_primitives<S>::lanes;
  using words = pack<std::uint32_t, sizeof(Number) / 4>;

  struct slot {
    std::uint32_t cell;  // The low word of its address, plus 1. It is 0 in an empty slot.
    words value;
  };

  FLOATOMIC_INLINED explicit queue(std::uint32_t format)
      : format_(detail::from_bytes<queue_format>(format)),
        header_(&detail::own_queue<S>(format_.distance_in_units * scratch_unit, length())) {}

  FLOATOMIC_INLINED std::uint32_t slots() const { return format_.slots; }
  FLOATOMIC_INLINED std::uint32_t length() const {
    return detail::queue_words(slots(), sizeof(Number));
  }
  static FLOATOMIC_INLINED slot* slots_of(void* header) {
    return reinterpret_cast<slot*>(static_cast<queue_header*>(header) + 1);
  }

  static FLOATOMIC_FUNCTION void drain(std::uint32_t format, void* array) {
    const queue own(format);
    FLOATOMIC_KEEP_ROLLED
    for (std::uint32_t i = own.header_->taken; i < own.slots(); ++i)
      slots_of(own.header_)[i].cell = 0;
    own.meet_and_send(array);
  }

  // Lanes may be here for different arrays. Then each sends its own.
  FLOATOMIC_INLINED void meet_and_send(void* any_cell) const {
    header_->taken = 0;
    meeting<lanes> met{lanes::active(), lanes::id()};
    const std::uint32_t which = detail::to_word(format_);
    if (met.is_full() && met.as_full().agree_on(which)) return send(met.as_full(), any_cell);
    if (!met.agree_on(which)) met.lanes = typename lanes::mask{1} << met.id;
    send(met, any_cell);
  }

  FLOATOMIC_INLINED void send(meeting<lanes> met, void* any_cell) const {
    const auto count = static_cast<std::uint32_t>(lanes::count(met.lanes));
    auto* const first_lanes =
        reinterpret_cast<std::uint32_t*>(header_) - static_cast<std::uint32_t>(met.id) * length();
    auto i = static_cast<std::uint32_t>(lanes::count(met.lanes & met.lower_lanes()));
    met.sync();
    FLOATOMIC_KEEP_ROLLED
    for (; i < count * slots(); i += count) {
      const std::uint32_t rank = i * format_.inverse >> queue_format::inverse_bits;
      const std::uint32_t lane = count == met.width ? rank : detail::lane_of_rank(met, rank);
      const slot one = slots_of(first_lanes + lane * length())[i - rank * slots()];
      if (one.cell != 0)
        detail::send_directly<Op, S>(detail::cell_near<Number>(any_cell, one.cell - 1),
                                     detail::from_bytes<Number>(one.value));
    }
    met.sync();
  }

  queue_format format_;
  queue_header* header_;
};

}  // namespace floatomic::detail
