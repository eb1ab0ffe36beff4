// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/binned_tile.hpp>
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
FLOATOMIC_INLINED bool is_compiled_for(sender kind) {
  return active_primitives<S>::launch_mark() == static_cast<unsigned>(kind);
}

template <class Op, class S, class Number>
FLOATOMIC_INLINED void send_number(sending how, Number* cell, Number value) {
  if (how.kind < sender::queue) {
    detail::send_directly<Op, S>(cell, value);
  } else if (detail::is_compiled_for<S>(sender::tile) ||
             (!detail::is_compiled_for<S>(sender::queue) && how.kind == sender::tile)) {
    tile<tile_cell<Op, Number, S>, S>::add(detail::place_of_part<S>(how.word), cell, value);
  } else {
    queue<Op, Number, S>::add(how.word, cell, value);
  }
}

// An ordinary atomic add, less the question of where its cell lies.
template <class Call, class Number>
__attribute__((noinline)) FLOATOMIC_FUNCTION void fold_and_add(Number* cell, Number value) {
  detail::add_in_global<Call>(cell, value);
}

template <class Op, class S, class T>
FLOATOMIC_INLINED void send(sending how, T* cell, const T& value) {
  using Call = update_call<Op, S, false>;
  const bool folds = how.kind == sender::folded && !detail::is_compiled_for<S>(sender::queue) &&
                     !detail::is_compiled_for<S>(sender::tile);
  if constexpr (is_number<T> && plan_of<Call, T>().has_global_add) {
    if (folds) {
      if (active_primitives<S>::is_worth_a_look()) return detail::fold_and_add<Call>(cell, value);
      return detail::send_directly<Op, S>(cell, value);
    }
  } else if (folds) {
    return void(detail::update<Op, false, S>(cell, value));
  }
  using number = number_sent_for<Op, T>;
  constexpr int members = sizeof(T) / sizeof(number);
  const auto numbers = detail::from_bytes<pack<number, members>>(value);
  for (int m = 0; m < members; ++m)
    detail::send_number<Op, S>(how, reinterpret_cast<number*>(cell) + m, numbers.at[m]);
}

// A term of a reproducible sum, which has a tile or no sender.
template <class Real, class S>
__attribute__((noinline)) FLOATOMIC_FUNCTION void send_term(std::uint32_t tile_distance,
                                                            binned_cells<Real, S> cells,
                                                            std::int64_t index, Real x) {
  auto* const cell = reinterpret_cast<binned_slots*>(cells.words) + index;
  if (tile_distance == 0 ||
      !tile<binned_tile_cell<Real, S>, S>::add(detail::place_of_part<S>(tile_distance), cell, x))
    cells.add(index, x);
}

}  // namespace floatomic::detail
