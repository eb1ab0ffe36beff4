// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/global_add.hpp>
#include <floatomic/detail/scatter/senders/queue.hpp>
#include <floatomic/detail/scatter/senders/term_tile.hpp>
#include <floatomic/detail/scatter/senders/terms.hpp>
#include <floatomic/detail/scatter/senders/tile.hpp>

#include <cstdint>

// Hands an update to the sender that the launch chose. A new sender gets a branch in `send_number`
// and in `send_term`.
//
// A kernel may have dozens of updates. If the queue or the tile were inlined, nvcc would no longer
// unroll a stencil's loops, even in Kokkos' own launch.
namespace floatomic::detail {

// A kernel of ours may be compiled for one sender alone, which saves it registers and branches. Its
// launch then has that sender's mark, and it tells the compiler so. An array that the plan has left
// out goes direct there. Another kernel that happens to have a mark is only slower.
template <class S>
FLOATOMIC_INLINED bool takes(sender kind, sending how) {
  const unsigned mark = active_primitives<S>::launch_mark();
  const bool has_mark = mark_of(sender::direct) <= mark && mark <= mark_of(sender::tile);
  return how.kind == kind && (!has_mark || mark == mark_of(kind));
}

template <class Op, class S, class Number>
using number_queue = queue<queued_number<Op, Number, S>, S>;

template <class Op, class S, class Number>
__attribute__((noinline)) FLOATOMIC_FUNCTION void add_to_queue(std::uint32_t format,
                                                               std::uint32_t place, Number* cell,
                                                               Number value) {
  number_queue<Op, S, Number>::add(format, place, {cell}, detail::low_word_of(cell) + 1, {{value}});
}

template <class Op, class S, class Number>
__attribute__((noinline)) FLOATOMIC_FUNCTION void add_to_tile(std::uint32_t place, Number* cell,
                                                              Number value) {
  active_primitives<S>::keeping_lanes_together(
      [](auto... arguments) { tile<Op, Number, S>::add(arguments...); }, place, cell, value);
}

template <class Op, class S, class Number>
FLOATOMIC_INLINED void send_number(sending how, Number* cell, Number value) {
  if (detail::takes<S>(sender::tile, how)) {
    detail::add_to_tile<Op, S>(detail::place_of_part<S>(how.word), cell, value);
  } else if (detail::takes<S>(sender::queue, how)) {
    detail::add_to_queue<Op, S>(how.word, number_queue<Op, S, Number>::place_for(how.word), cell,
                                value);
  } else {
    detail::send_directly<Op, S>(cell, value);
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
  const bool folds = detail::takes<S>(sender::folded, how);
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

template <sender Kind, class Real, class S>
FLOATOMIC_INLINED void cut_and_send(std::uint32_t word, binned_cells<S> cells, std::int64_t index,
                                    Real x) {
  const int bin = easy_term<Real>::top_of(x);
  word_pair* pair = cells.pair_at(bin, index);
  digit_words digits{};
  if (__builtin_expect(cells.template gets_window<Real>(bin), 1)) {
    digits = detail::in_twos(x, bin);
  } else {
    if (detail::magnitude_bits(x) != 0) cells.spill_term(index, x);
    // It takes an empty slot, so that the lanes' queues stay full together.
    if (Kind != sender::queue) return;
    pair = nullptr;
  }
  if constexpr (Kind == sender::queue) {
    using digit_queue = queue<queued_digits<S>, S>;
    digit_queue::add(word, digit_queue::place_for(word), {cells.words, cells.count},
                     pair != nullptr ? detail::low_word_of(pair) + 1 : 0, digits);
  } else {
    detail::add_with_mate<Kind == sender::folded>(cells, pair, digits);
  }
}

template <sender Kind, class Real, class S>
__attribute__((noinline)) FLOATOMIC_FUNCTION void send_term_by(std::uint32_t word,
                                                               binned_cells<S> cells,
                                                               std::int64_t index, Real x) {
  active_primitives<S>::keeping_lanes_together(
      [](auto... arguments) { detail::cut_and_send<Kind>(arguments...); }, word, cells, index, x);
}

template <class Real, class S>
__attribute__((noinline)) FLOATOMIC_FUNCTION bool add_to_term_tile(std::uint32_t place,
                                                                   std::uint32_t index, Real x) {
  bool is_taken = false;
  active_primitives<S>::keeping_lanes_together(
      [&](auto... arguments) { is_taken = term_tile<Real, S>::add(arguments...); }, place, index,
      x);
  return is_taken;
}

// A term of a reproducible sum.
template <class Real, class S>
FLOATOMIC_INLINED void send_term(sending how, binned_cells<S> cells, std::int64_t index, Real x) {
  // What a tile leaves goes direct.
  if (detail::takes<S>(sender::tile, how) &&
      detail::add_to_term_tile<Real, S>(detail::place_of_part<S>(how.word),
                                        static_cast<std::uint32_t>(index), x))
    return;
  if (detail::takes<S>(sender::queue, how)) {
    detail::send_term_by<sender::queue>(how.word, cells, index, x);
  } else if (detail::takes<S>(sender::folded, how)) {
    detail::send_term_by<sender::folded>(0, cells, index, x);
  } else {
    detail::send_term_by<sender::direct>(0, cells, index, x);
  }
}

}  // namespace floatomic::detail
