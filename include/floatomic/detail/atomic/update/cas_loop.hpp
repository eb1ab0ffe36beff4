// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/word_access.hpp>

// A *change* is a function object that edits a copy of a cell, and returns false if the copy need
// not be written back. It may run several times.
//
// The one CAS loop makes any change of one word atomic. It guesses the cell's contents,
// changes a copy, and swaps the copy in if the cell still holds the guess; if not, it tries again
// with what it found. Words are compared, never values, so NaNs and padding cannot keep it
// spinning. A try fails only because another thread's succeeded, but n threads on one cell may need
// n^2 tries in all. Each function returns the old value.
namespace floatomic::detail {

// The change that a call makes with its operand.
template <class Call, class T>
struct change_by {
  const T& value;

  FLOATOMIC_FUNCTION bool operator()(T& copy) const {
    return Call::operation::template apply<typename Call::settings>(copy, value);
  }
};

// For a cell that no other thread can reach. Returns the old value.
template <class T, class Change>
FLOATOMIC_FUNCTION T change_plainly(T* cell, Change change) {
  const T old = *cell;
  T next = old;
  if (change(next)) *cell = next;
  return old;
}

template <class P, class S, class T, class Change, class Backoff>
FLOATOMIC_FUNCTION T repeat_cas(T* cell, word_of<T> guess, Change change, Backoff backoff) {
  while (true) {
    T next = detail::from_bytes<T>(guess);
    if (!change(next) && S::adapts) break;
    const word_of<T> found =
        detail::compare_exchange_word<P, S>(cell, guess, detail::to_word(next));
    if (found == guess) break;
    const bool is_stale = backoff.after_failure();
    guess = is_stale ? detail::load_word<P, typename S::template with<relaxed>>(cell) : found;
  }
  return detail::from_bytes<T>(guess);
}

// For updates that must all succeed in turn, and so back off to get out of each other's way.
template <class P, class S, class T, class Change>
FLOATOMIC_FUNCTION T cas_loop(T* cell, Change change) {
  const word_of<T> guess = detail::load_word<P, typename S::template with<relaxed>>(cell);
  return detail::repeat_cas<P, S>(cell, guess, change, typename P::backoff());
}

// For a caller that has read the cell already, and gains nothing by waiting. Each failure brings a
// min or max nearer to having lost.
template <class P, class S, class T, class Change>
FLOATOMIC_FUNCTION T cas_loop_from(T* cell, word_of<T> seen, Change change) {
  return detail::repeat_cas<P, S>(cell, seen, change, no_backoff());
}

}  // namespace floatomic::detail
