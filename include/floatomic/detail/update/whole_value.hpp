// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/narrow_word.hpp>
#include <floatomic/detail/base/primitives.hpp>

#include <type_traits>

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
inline constexpr bool fits_one_word =
    (is_word_sized<T> || (sizeof(T) == 1 && std::is_integral_v<T>)) && sizeof(T) <= P::widest_word;

template <class P, class S, class T>
FLOATOMIC_FUNCTION word_of<T> load_word(const T* cell) {
  const auto* const word = reinterpret_cast<const word_of<T>*>(cell);
  if constexpr (sizeof(T) < P::narrowest_word) {
    return detail::load_narrow<P, S>(word);
  } else {
    return P::template load<S>(word);
  }
}

// Returns what it found.
template <class P, class S, class T>
FLOATOMIC_FUNCTION word_of<T> compare_exchange_word(T* cell, word_of<T> expected,
                                                    word_of<T> desired) {
  auto* const word = reinterpret_cast<word_of<T>*>(cell);
  if constexpr (sizeof(T) < P::narrowest_word) {
    return detail::compare_exchange_narrow<P, S>(word, expected, desired);
  } else {
    return P::template compare_exchange<S>(word, expected, desired);
  }
}

// A block-scope read may come from the nearest cache, and so be older than the cell.
template <class P, class S, class T>
FLOATOMIC_FUNCTION word_of<T> load_cached_word(const T* cell) {
  using cached = std::conditional_t<S::in_system, S, typename S::template with<block_scope>>;
  return detail::load_word<P, cached>(cell);
}

// The one CAS loop. `change(T&)` edits a copy of the cell, and returns false if it need not be
// written. `retry` turns what a failed CAS found into the next guess. Words are compared, never
// values, so NaNs and padding cannot keep the loop spinning.
template <class P, class S, class T, class Change, class Retry>
FLOATOMIC_FUNCTION T cas_loop(T* cell, word_of<T> expected, Change change, Retry retry) {
  while (true) {
    T next = detail::from_bytes<T>(expected);
    if (!change(next) && S::adapts) break;
    const word_of<T> found =
        detail::compare_exchange_word<P, S>(cell, expected, detail::to_word(next));
    if (found == expected) break;
    expected = retry(found);
  }
  return detail::from_bytes<T>(expected);
}

// For updates that all must succeed in turn, and so get in each other's way.
template <class P, class S, class T, class Change>
FLOATOMIC_FUNCTION T cas_loop(T* cell, Change change) {
  const auto load = [cell] {
    return detail::load_word<P, typename S::template with<relaxed>>(cell);
  };
  const word_of<T> first = load();
  typename P::backoff backoff;
  return detail::cas_loop<P, S>(cell, first, change, [&](word_of<T> found) {
    return backoff.after_failure() ? load() : found;
  });
}

// For a min or max that has read first. Each failure brings it nearer to having lost.
template <class P, class S, class T, class Change>
FLOATOMIC_FUNCTION T cas_loop(T* cell, word_of<T> seen, Change change) {
  return detail::cas_loop<P, S>(cell, seen, change, [](word_of<T> found) { return found; });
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
