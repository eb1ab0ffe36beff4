// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations.hpp>

// Two kinds of starting value. An identity is where a min or max starts, and is a number that users
// may see. A neutral value changes no cell, not even a NaN or a -0, so a partial result that still
// has its bits need not be written anywhere.
namespace floatomic::detail {

// The T in which each number is Source::number<its type>(), and whose index loses every tie.
template <class Source, class T>
FLOATOMIC_FUNCTION constexpr T filled_from() {
  if constexpr (is_number<T>) {
    return Source::template number<T>();
  } else if constexpr (std::is_enum_v<T>) {
    return detail::from_bytes<T>(filled_from<Source, std::underlying_type_t<T>>());
  } else if constexpr (is_indexed<T>) {
    using parts = indexed_parts<T>;
    return T{filled_from<Source, typename parts::value_type>(),
             last_index<typename parts::index_type>};
  } else {
    members_of<T> parts{};
    for (auto& member : parts.at) member = filled_from<Source, member_of<T>>();
    return detail::from_bytes<T>(parts);
  }
}

template <class Op>
struct worst_numbers {
  template <class Number>
  static FLOATOMIC_FUNCTION constexpr Number number() {
    return Op::template worst_number<Number>();
  }
};

template <class Op, class S>
struct neutral_numbers {
  template <class Number>
  static FLOATOMIC_FUNCTION Number number() {
    return Op::template neutral<S, Number>();
  }
};

template <class T>
inline constexpr bool has_identity =
    is_number<T> || std::is_enum_v<T> || is_indexed<T> || has_members<T>;

// The value that loses every min or max of Op against a number.
template <class Op, class T>
FLOATOMIC_FUNCTION constexpr T extreme_identity() {
  static_assert(
      has_identity<T>,
      "floatomic: identities exist for numbers, enums, structs of floats and indexed values; "
      "give another type a Kokkos::reduction_identity, or its own starting value");
  if constexpr (has_identity<T>) {
    return filled_from<worst_numbers<Op>, T>();
  } else {
    return T{};
  }
}

// We know no neutral value for a type's own operator.
template <class Op, class T>
inline constexpr bool has_neutral =
    is_built_in<Op::template kind_of<T>> && Op::template trusts_neutral<T>;

// Skip it rather than apply it: even adding -0 may change a NaN's bits or flush a subnormal, and
// multiplying a complex infinity by 1 gives a NaN.
template <class Op, class S, class T>
FLOATOMIC_FUNCTION T neutral() {
  if constexpr (Op::template kind_of<T> == kind::complex) {
    return detail::from_bytes<T>(members_of<T>{{neutral<Op, S, member_of<T>>(), 0}});
  } else {
    return filled_from<neutral_numbers<Op, S>, T>();
  }
}

template <class T>
inline constexpr bool has_one = is_number<T> || mul_op::kind_of<T> == kind::complex ||
                                (!std::is_aggregate_v<T> && std::is_constructible_v<T, int>);

// What an increment adds. A half's own conversions may be turned off.
template <class T>
FLOATOMIC_FUNCTION T one() {
  if constexpr (has_neutral<mul_op, T>) {
    return detail::neutral<mul_op, void, T>();
  } else {
    return T(1);
  }
}

// Padding does not count. There is no branch and no float comparison, so a loop over this can be
// vectorised, and a signalling NaN cannot trap.
template <class T>
FLOATOMIC_FUNCTION bool have_same_bits(const T& a, const T& b) {
  bool are_same = true;
  if constexpr (is_number<T>) {
    are_same = detail::to_word(a) == detail::to_word(b);
  } else if constexpr (is_indexed<T>) {
    using parts = indexed_parts<T>;
    are_same = detail::have_same_bits(parts::value(a), parts::value(b));
    are_same &= parts::index(a) == parts::index(b);
  } else {
    const auto x = detail::from_bytes<members_of<T>>(a), y = detail::from_bytes<members_of<T>>(b);
    for (int i = 0; i < member_count<T>; ++i) are_same &= detail::have_same_bits(x.at[i], y.at[i]);
  }
  return are_same;
}

template <class Op, class S, class T>
FLOATOMIC_FUNCTION bool is_neutral(const T& x) {
  return detail::have_same_bits(x, detail::neutral<Op, S, T>());
}

}  // namespace floatomic::detail
