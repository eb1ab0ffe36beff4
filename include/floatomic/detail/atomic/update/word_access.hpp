// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/narrow_word.hpp>
#include <floatomic/detail/base/primitives.hpp>

#include <type_traits>

// Access to a value of any type as one word. P is the primitives and S the settings.
namespace floatomic::detail {

// Never defined. Unlike a static_assert it fails only code that is emitted for the processor in
// question, so host-only use in a CUDA or HIP file still builds.
FLOATOMIC_ERROR_IF_EMITTED(
    "floatomic: this processor has no 16-byte CAS; build for sm_90 or later, or use per_member, "
    "a void form or an 8-byte type")
void no_16_byte_cas_build_for_sm_90_or_use_per_member_or_a_void_form_or_an_8_byte_type();

// Stops the build or the program, with the remedy, unless the cell can be accessed as one word.
template <class P, class T>
FLOATOMIC_FUNCTION void require_one_word(const T* cell) {
  if constexpr (sizeof(T) > P::widest_word) {
    no_16_byte_cas_build_for_sm_90_or_use_per_member_or_a_void_form_or_an_8_byte_type();
  } else if (!detail::is_aligned_to<sizeof(T)>(cell)) {
    P::stop(
        "floatomic: a whole-value atomic needs an address aligned to the value's size; declare "
        "the cell with alignas, or use the per_member policy on a member-wise type");
  }
}

template <class P, class S, class T>
FLOATOMIC_FUNCTION word_of<T> load_word(const T* cell) {
  const auto* const word = reinterpret_cast<const word_of<T>*>(cell);
  if constexpr (sizeof(T) < P::narrowest_word) {
    return detail::load_narrow<P, S>(word);
  } else {
    return P::template load<S>(word);
  }
}

// A block-scope read may come from the nearest cache, and so be older than the cell.
template <class P, class S, class T>
FLOATOMIC_FUNCTION word_of<T> load_cached_word(const T* cell) {
  using cached = std::conditional_t<S::in_system, S, typename S::template with<block_scope>>;
  return detail::load_word<P, cached>(cell);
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

}  // namespace floatomic::detail
