// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/queue.hpp>
#include <floatomic/detail/scatter/senders/tile.hpp>

#include <cstdint>

// Hands an update to the sender that the launch chose. A new sender gets a branch in `send`.
//
// A kernel may have dozens of updates. If the queue or the tile were inlined, nvcc would no longer
// unroll a stencil's loops, even in Kokkos' own launch.
namespace floatomic::detail {

// A kernel of ours may be compiled for its queue or its tile alone, which saves it registers and
// branches. Its launch then has that sender's number as a mark, and it tells the compiler so.
// Another kernel that happens to have the mark is only slower.
template <class S>
FLOATOMIC_INLINED bool may_use(sender kind) {
  const auto is_for = [](sender one) {
    return active_primitives<S>::launch_mark() == static_cast<unsigned>(one);
  };
  return (kind == sender::queue || !is_for(sender::queue)) &&
         (kind == sender::tile || !is_for(sender::tile));
}

template <class Op, class S, class Number>
FLOATOMIC_INLINED void send_number(sending how, Number* cell, Number value) {
  if (detail::may_use<S>(sender::tile) && how.kind == sender::tile) {
    return tile<Op, Number, S>::add(detail::place_of_part<S>(how.word), cell, value);
  } else if (detail::may_use<S>(sender::queue) && how.kind == sender::queue) {
    return queue<Op, Number, S>::add(how.word, cell, value);
  } else if (detail::may_use<S>(sender::spread) && how.kind == sender::spread) {
    const auto copy =
        static_cast<std::uint32_t>(active_primitives<S>::block_in_grid()) % spread_copies;
    cell = reinterpret_cast<Number*>(reinterpret_cast<char*>(cell) + copy * how.word);
  }
  detail::send_directly<Op, S>(cell, value);
}

// False if the update is to be an ordinary atomic.
template <class Op, class S, class T>
FLOATOMIC_INLINED bool send(sending how, T* cell, const T& value) {
  if (detail::may_use<S>(sender::folded) && how.kind == sender::folded) return false;
  using number = number_sent_for<Op, T>;
  constexpr int members = sizeof(T) / sizeof(number);
  const auto numbers = detail::from_bytes<pack<number, members>>(value);
  for (int m = 0; m < members; ++m)
    detail::send_number<Op, S>(how, reinterpret_cast<number*>(cell) + m, numbers.at[m]);
  return true;
}

}  // namespace floatomic::detail
