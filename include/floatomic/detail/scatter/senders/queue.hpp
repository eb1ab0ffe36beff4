// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/direct.hpp>
#include <floatomic/detail/scatter/tuning.hpp>
#include <floatomic/detail/warp/meeting.hpp>
#include <floatomic/detail/warp/scan_form.hpp>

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
// It never asks which cells are near, so it finds neighbours along any axis, in any loop.
//
// A queue that *merges* also looks among a thread's last few updates for the same cell. A current
// deposit adds around a particle's old cell and then its new one, which is mostly the same.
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

// Where this thread's queue lies in the scratch memory.
template <class S>
FLOATOMIC_INLINED std::uint32_t place_of_queue(std::uint32_t distance, std::uint32_t words) {
  const auto thread = static_cast<std::uint32_t>(active_primitives<S>::thread_in_block());
  return detail::place_of_part<S>(distance) + 4 * thread * words;
}

template <class S>
FLOATOMIC_INLINED queue_header& queue_at(std::uint32_t place) {
  return *static_cast<queue_header*>(active_primitives<S>::scratch_at(place));
}

template <class Number>
struct queued_part {
  std::uint32_t cell;  // The low word of its address, plus 1. It is 0 in an empty slot.
  Number value;
};

// What a queue holds. Each of a value's `parts` goes to a lane, which sends so many `at_once`.
template <class Op, class Number, class S>
struct queued_number {
  using part_type = Number;
  static constexpr int parts = 1, at_once = 1;

  // False if the two must leave apart, as they might overflow where the cell would not. `earlier`
  // changes even then.
  static FLOATOMIC_INLINED bool merge(pack<Number, 1>& earlier, pack<Number, 1> later) {
    Op::template apply<S>(earlier.at[0], later.at[0]);
    if constexpr (!Op::selects && is_float_or_double<Number>) {
      return !detail::is_near_overflow(earlier.at[0]);
    } else {
      return true;
    }
  }

  static FLOATOMIC_INLINED void send(whole_array array, const pack<queued_part<Number>, 1>& taken) {
    const auto [cell, x] = taken.at[0];
    if (cell != 0) detail::send_directly<Op, S>(detail::cell_near<Number>(array.data, cell - 1), x);
  }
};

template <class Queued, class S>
class queue {
  using Number = typename Queued::part_type;

 public:
  // A kernel can work this out once for all its updates.
  static FLOATOMIC_INLINED std::uint32_t place_for(std::uint32_t format) {
    const auto fields = detail::from_bytes<queue_format>(format);
    return detail::place_of_queue<S>(fields.distance_in_units * scratch_unit, length(fields));
  }

  // `cell` is as in a `queued_part`.
  static FLOATOMIC_INLINED void add(std::uint32_t format, std::uint32_t place, whole_array array,
                                    std::uint32_t cell, pack<Number, Queued::parts> value) {
    const queue own(format, place);
    const std::uint32_t taken = own.header_->taken;
    if (own.format_.merges != 0 && merge(slots_of(own.header_), taken, cell, value)) return;
    slots_of(own.header_)[taken] = {cell, detail::from_bytes<pack<words, Queued::parts>>(value)};
    own.header_->taken = taken + 1;
    if (taken == 0)
      own.header_->drain = detail::from_bytes<pack<std::uint32_t, 2>>(drain_function{&drain});
    if (taken + 1 == own.slots()) own.meet_and_send(array);
  }

 private:
  using lanes = typename active_primitives<S>::lanes;
  using words = pack<std::uint32_t, sizeof(Number) / 4>;

  struct slot {
    std::uint32_t cell;
    pack<words, Queued::parts> parts;
  };

  FLOATOMIC_INLINED queue(std::uint32_t format, std::uint32_t place)
      : format_(detail::from_bytes<queue_format>(format)), header_(&detail::queue_at<S>(place)) {}

  FLOATOMIC_INLINED std::uint32_t slots() const { return format_.slots; }
  static FLOATOMIC_INLINED std::uint32_t length(queue_format format) {
    return detail::queue_words(format.slots, Queued::parts * sizeof(Number));
  }
  static FLOATOMIC_INLINED slot* slots_of(void* header) {
    return reinterpret_cast<slot*>(static_cast<queue_header*>(header) + 1);
  }

  static FLOATOMIC_INLINED bool merge(slot* slots, std::uint32_t taken, std::uint32_t cell,
                                      pack<Number, Queued::parts> value) {
    std::uint32_t found = taken;
    FLOATOMIC_UNROLL
    for (std::uint32_t back = 1; back <= tuning::gpu::merging_looks; ++back) {
      if (back <= taken && slots[taken - back].cell == cell) found = taken - back;
    }
    if (found == taken) return false;
    const auto stored = slots[found].parts;
    auto merged = detail::from_bytes<pack<Number, Queued::parts>>(stored);
    if (!Queued::merge(merged, value)) return false;
    slots[found].parts = detail::from_bytes<pack<words, Queued::parts>>(merged);
    return true;
  }

  static FLOATOMIC_FUNCTION void drain(std::uint32_t format, whole_array array) {
    const queue own(format, place_for(format));
    FLOATOMIC_KEEP_ROLLED
    for (std::uint32_t i = own.header_->taken; i < own.slots(); ++i)
      slots_of(own.header_)[i].cell = 0;
    own.meet_and_send(array);
  }

  // Lanes may be here for different arrays. Then each sends its own.
  FLOATOMIC_INLINED void meet_and_send(whole_array array) const {
    header_->taken = 0;
    meeting<lanes> met{lanes::active(), lanes::id()};
    const std::uint32_t which = detail::to_word(format_);
    if (met.is_full() && met.as_full().agree_on(which)) return send(met.as_full(), array);
    if (!met.agree_on(which)) met.lanes = typename lanes::mask{1} << met.id;
    send(met, array);
  }

  FLOATOMIC_INLINED void send(meeting<lanes> met, whole_array array) const {
    const auto count = static_cast<std::uint32_t>(lanes::count(met.lanes));
    auto* const first_lanes = reinterpret_cast<std::uint32_t*>(header_) -
                              static_cast<std::uint32_t>(met.id) * length(format_);
    const std::uint32_t end = count * slots() * Queued::parts;
    auto i = static_cast<std::uint32_t>(lanes::count(met.lanes & met.lower_lanes()));
    met.sync();
    FLOATOMIC_KEEP_ROLLED
    while (i < end) {
      pack<queued_part<Number>, Queued::at_once> taken;
      FLOATOMIC_UNROLL
      for (auto& one : taken.at) {
        const bool is_past = Queued::at_once > 1 && i >= end;
        const std::uint32_t number = is_past ? 0 : i / Queued::parts;
        const std::uint32_t rank = number * format_.inverse >> queue_format::inverse_bits;
        const std::uint32_t lane = count == met.width ? rank : detail::lane_of_rank(met, rank);
        const slot& found = slots_of(first_lanes + lane * length(format_))[number - rank * slots()];
        const std::uint32_t part = i % Queued::parts, cell = is_past ? 0 : found.cell;
        // Or a compiler would load the value only once it has seen the cell.
        words value;
        for (std::size_t w = 0; w < sizeof(Number) / 4; ++w)
          value.at[w] = active_primitives<S>::load_scratch(found.parts.at[part].at + w);
        one = {cell != 0 ? cell + part * std::uint32_t{sizeof(Number)} : 0,
               detail::from_bytes<Number>(value)};
        i += count;
      }
      Queued::send(array, taken);
    }
    met.sync();
  }

  queue_format format_;
  queue_header* header_;
};

}  // namespace floatomic::detail
