// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations.hpp>

#include <type_traits>

// The form in which values travel between lanes. A scan calls `encode` once, `join` in each round,
// and `decode` once. Most values travel as they are. A min or max of floats travels as scores, so
// that a round is one integer comparison and does not work them out again.
namespace floatomic::detail {

// Whether 64 such values, the most that fold together, might add up to more than the type holds.
template <class T>
FLOATOMIC_FUNCTION bool is_near_overflow(const T& x) {
  if constexpr (is_scalar<T>) {
    using format = float_format<T>;
    return detail::magnitude_bits(x) >= format::infinity - 7 * format::smallest_normal;
  } else {
    bool is_near = false;
    for (const auto member : detail::from_bytes<members_of<T>>(x).at)
      is_near |= detail::is_near_overflow(member);
    return is_near;
  }
}

template <class Op, class S, class T>
struct by_value {
  using value_type = T;

  // Whether the total is the value of the lane with the greatest `first_key`, and among those with
  // the greatest `tie_key` if there is one. Both are unsigned.
  static constexpr bool has_keys = false, has_tie_key = false;

  // Whether a warp of such values could overflow together, though the cell would not: it may hold
  // as much of the other sign.
  static constexpr bool can_overflow = !Op::selects && (is_scalar<T> || has_members<T>);
  static FLOATOMIC_FUNCTION bool is_too_large(const T& x) { return detail::is_near_overflow(x); }

  static FLOATOMIC_FUNCTION T combine(const T& earlier, const T& later) {
    return detail::combined<Op, S>(earlier, later);
  }

  static FLOATOMIC_FUNCTION T encode(const T& x) { return x; }
  static FLOATOMIC_FUNCTION T join(const T& earlier, const T& later) {
    return combine(earlier, later);
  }
  static FLOATOMIC_FUNCTION T decode(const T& x) { return x; }
};

template <class Op, class S, class T>
struct by_integer : by_value<Op, S, T> {
  static constexpr bool has_keys = true;

  // The distance from the integer that always loses.
  static FLOATOMIC_FUNCTION word_of<T> first_key(T x) {
    const auto own = detail::wrapping(x), worst = detail::wrapping(Op::template worst_number<T>());
    return static_cast<word_of<T>>(Op::is_max ? own - worst : worst - own);
  }
};

template <class Op, class S, class T>
struct by_score : by_value<Op, S, T> {
  using rule = typename Op::template rule<S>;
  using score = word_of<T>;

  static constexpr bool has_keys = true;
  static FLOATOMIC_FUNCTION score first_key(const T& x) { return rule::score(x); }

  static FLOATOMIC_FUNCTION score encode(const T& x) { return rule::score(x); }
  static FLOATOMIC_FUNCTION score join(score a, score b) { return a > b ? a : b; }
  static FLOATOMIC_FUNCTION T decode(score x) { return rule::template value_at<T>(x); }
};

template <class Op, class S, class T>
struct by_score_and_index : by_value<Op, S, T> {
  using rule = typename Op::template rule<S>;
  using parts = indexed_parts<T>;
  using real = typename parts::value_type;
  using index_type = typename parts::index_type;

  struct entry {
    word_of<real> score;
    index_type index;
  };

  static constexpr bool has_keys = true, has_tie_key = true;
  static FLOATOMIC_FUNCTION word_of<real> first_key(const T& x) {
    return rule::score(parts::value(x));
  }
  // The lowest index has the greatest key.
  static FLOATOMIC_FUNCTION word_of<index_type> tie_key(const T& x) {
    using word = word_of<index_type>;
    return static_cast<word>(last_index<index_type>) - static_cast<word>(parts::index(x));
  }

  static FLOATOMIC_FUNCTION entry encode(const T& x) { return {first_key(x), parts::index(x)}; }
  static FLOATOMIC_FUNCTION entry join(entry a, entry b) {
    const bool a_wins = rule::outscores(a.score, a.index, b.score, b.index);
    return {a_wins ? a.score : b.score, a_wins ? a.index : b.index};
  }
  static FLOATOMIC_FUNCTION T decode(entry x) {
    return {rule::template value_at<real>(x.score), x.index};
  }
};

template <class Op, class S, class T>
constexpr auto choose_scan_form() {
  if constexpr (Op::selects && is_scalar<T>) {
    return by_score<Op, S, T>{};
  } else if constexpr (Op::selects && is_indexed<T>) {
    return by_score_and_index<Op, S, T>{};
  } else if constexpr (Op::selects && is_integer<T>) {
    return by_integer<Op, S, T>{};
  } else {
    return by_value<Op, S, T>{};
  }
}

template <class Op, class S, class T>
struct scan_form_of {
  using type = decltype(choose_scan_form<Op, S, T>());
};

}  // namespace floatomic::detail
