// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/identity.hpp>
#include <floatomic/detail/atomic/plan/plan.hpp>
#include <floatomic/detail/atomic/update/cas_loop.hpp>

// The calls that give a value no meaning: load, store, the exchanges and the user's own update.
namespace floatomic::detail {

// Whether the cell needs atomic instructions. If so, it can be accessed as one word.
template <class P, class T>
FLOATOMIC_FUNCTION bool needs_atomics(const T* cell) {
  if (P::is_on_stack(cell)) return false;
  detail::require_one_word<P>(cell);
  return true;
}

template <class S, class T>
FLOATOMIC_FUNCTION T load(const T* cell) {
  using P = active_primitives<S>;
  if constexpr (moves_per_member<T, S>) {
    members_of<T> parts;
    for (int i = 0; i < member_count<T>; ++i) {
      parts.at[i] = detail::load<S>(reinterpret_cast<const member_of<T>*>(cell) + i);
    }
    return detail::from_bytes<T>(parts);
  } else {
    if constexpr (!S::in_thread) {
      if (detail::needs_atomics<P>(cell)) {
        if constexpr (fits_one_word<P, T>)
          return detail::from_bytes<T>(detail::load_word<P, S>(cell));
      }
    }
    return *cell;
  }
}

template <class S, class T, class Change>
FLOATOMIC_FUNCTION T transform(T* cell, Change change) {
  using P = active_primitives<S>;
  if constexpr (!S::in_thread) {
    if (detail::needs_atomics<P>(cell)) {
      if constexpr (fits_one_word<P, T>) return detail::cas_loop<P, S>(cell, change);
    }
  }
  return detail::change_plainly(cell, change);
}

template <bool Returns, class S, class T>
FLOATOMIC_FUNCTION T exchange(T* cell, T value) {
  using P = active_primitives<S>;
  if constexpr (moves_per_member<T, S>) {
    detail::change_members(value, [&](member_of<T>& member, int i) {
      member = detail::exchange<Returns, S>(reinterpret_cast<member_of<T>*>(cell) + i, member);
    });
    return value;
  } else {
    if constexpr (swaps_natively<P, S, T>) {
      if (detail::needs_atomics<P>(cell)) {
        auto* const target = reinterpret_cast<word_of<T>*>(cell);
        if constexpr (Returns) {
          return detail::from_bytes<T>(P::template exchange<S>(target, detail::to_word(value)));
        } else {
          P::template store<S>(target, detail::to_word(value));
          return value;
        }
      }
    }
    return detail::transform<S>(cell, [&](T& x) {
      detail::copy_bytes(x, value);
      return true;
    });
  }
}

// Whether we know that some bytes of a T are padding, and which.
template <class T>
constexpr bool has_known_padding() {
  if constexpr (is_indexed<T>) {
    using parts = indexed_parts<T>;
    return sizeof(typename parts::value_type) + sizeof(typename parts::index_type) < sizeof(T);
  } else if constexpr (has_members<T>) {
    return sizeof(members_of<T>) < sizeof(T);
  } else {
    return false;
  }
}

template <class T>
using own_equals = decltype(bool(std::declval<const T&>() == std::declval<const T&>()));

// Whether T may have padding that we cannot find, and has an == that sees past it. Callers judge an
// exchange by that, and would take one that only the padding had failed for a success.
template <class T>
FLOATOMIC_FUNCTION constexpr bool compares_by_operator() {
  if constexpr (is_number<T> || is_indexed<T> || has_members<T>) {
    return false;
  } else {
    return !std::has_unique_object_representations_v<T> && compiles<own_equals, T>;
  }
}

template <class T>
inline constexpr bool ignores_padding = has_known_padding<T>() || compares_by_operator<T>();

// The comparison of a compare-and-exchange.
template <class T>
FLOATOMIC_FUNCTION bool is_as_expected(const T& found, const T& expected) {
  if constexpr (compares_by_operator<T>() || !copies_as_bytes<T>) {
    return bool(found == expected);
  } else if constexpr (ignores_padding<T>) {
    return detail::have_same_bits(found, expected);
  } else if constexpr (is_word_sized<T>) {
    return detail::to_word(found) == detail::to_word(expected);
  } else {
    using bytes = pack<unsigned char, sizeof(T)>;
    const auto a = detail::from_bytes<bytes>(found), b = detail::from_bytes<bytes>(expected);
    for (std::size_t i = 0; i < sizeof(T); ++i) {
      if (a.at[i] != b.at[i]) return false;
    }
    return true;
  }
}

// Returns what it found.
template <class S, class T>
FLOATOMIC_FUNCTION T compare_exchange(T* cell, T expected, T desired) {
  using P = active_primitives<S>;
  if constexpr (!S::in_thread) {
    if (detail::needs_atomics<P>(cell)) {
      if constexpr (fits_one_word<P, T>) {
        word_of<T> found = detail::to_word(expected), guess;
        // The caller would take a failure that only padding caused for a success.
        do {
          guess = found;
          found = detail::compare_exchange_word<P, S>(cell, guess, detail::to_word(desired));
        } while (ignores_padding<T> && !(found == guess) &&
                 detail::is_as_expected(detail::from_bytes<T>(found), expected));
        return detail::from_bytes<T>(found);
      }
    }
  }
  return detail::change_plainly(cell, [&](T& x) {
    if (!detail::is_as_expected(x, expected)) return false;
    x = desired;
    return true;
  });
}

template <class S, class T, class F>
FLOATOMIC_FUNCTION T fetch_update(T* cell, F& f) {
  return detail::transform<S>(cell, [&](T& x) {
    const T old = x;
    x = f(old);
    if constexpr (is_word_sized<T>) {
      return !(detail::to_word(x) == detail::to_word(old));
    } else {
      return true;
    }
  });
}

}  // namespace floatomic::detail
