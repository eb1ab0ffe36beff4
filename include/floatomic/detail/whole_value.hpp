// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/primitives.hpp>

// Access to a value of any type as one word. P is the primitives and S the settings.
namespace floatomic::detail {

// Never defined. Unlike a static_assert it fails only code that is emitted for the processor in
// question, so host-only use in a CUDA or HIP file still builds.
#if !defined(__NVCC__)
__attribute__((error(
    "floatomic: this processor has no 16-byte CAS; build for sm_90 or later, or use per_member, "
    "a void form or an 8-byte type")))
#endif
#if !defined(FLOATOMIC_PASS_HOST)
__device__
#endif
    void
    no_16_byte_cas_build_for_sm_90_or_use_per_member_or_a_void_form_or_an_8_byte_type();

// Stops the build or the program, with the remedy, unless the cell can be accessed as one word.
template <class P, class T>
FLOATOMIC_FUNCTION void require_whole(const T* cell) {
  if constexpr (sizeof(T) > P::widest_word) {
    no_16_byte_cas_build_for_sm_90_or_use_per_member_or_a_void_form_or_an_8_byte_type();
  } else if (!detail::is_aligned_to<sizeof(T)>(cell)) {
    P::stop(
        "floatomic: a whole-value atomic needs an address aligned to the value's size; declare "
        "the cell with alignas, or use the per_member policy on a member-wise type");
  }
}

template <class P, class T>
inline constexpr bool fits_one_word = is_word_sized<T> && sizeof(T) <= P::widest_word;

template <class P, class S, class T>
FLOATOMIC_FUNCTION word_of<T> load_word(const T* cell) {
  return P::template load<S>(reinterpret_cast<const word_of<T>*>(cell));
}

// The one CAS loop. `change(T&)` edits a copy of the cell, and returns false if it need not be
// written. Words are compared, never values, so NaNs and padding cannot keep the loop spinning.
template <class P, class S, class T, class Change>
FLOATOMIC_FUNCTION T cas_loop(T* cell, word_of<T> expected, Change change) {
  typename P::backoff backoff;
  while (true) {
    T next = detail::from_bytes<T>(expected);
    if (!change(next) && S::adapts) break;
    const word_of<T> found = P::template compare_exchange<S>(reinterpret_cast<word_of<T>*>(cell),
                                                             expected, detail::to_word(next));
    if (found == expected) break;
    expected = backoff.after_failure()
                   ? detail::load_word<P, typename S::template with<relaxed>>(cell)
                   : found;
  }
  return detail::from_bytes<T>(expected);
}

template <class P, class S, class T, class Change>
FLOATOMIC_FUNCTION T cas_loop(T* cell, Change change) {
  return detail::cas_loop<P, S>(
      cell, detail::load_word<P, typename S::template with<relaxed>>(cell), change);
}

// For a cell that no other thread can reach.
template <class T, class Change>
FLOATOMIC_FUNCTION T change_plainly(T* cell, Change change) {
  const T old = *cell;
  T next = old;
  if (change(next)) *cell = next;
  return old;
}

}  // namespace floatomic::detail
