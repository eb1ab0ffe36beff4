// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/scoring.hpp>

#include <type_traits>

namespace floatomic {

// A namespace of its own keeps our functions out of argument-dependent lookup on this type.
namespace detail::isolated {

/// A value and where it was found. min and max order by value; the lowest index wins a tie.
template <class Value, class Index>
struct alignas(2 * (sizeof(Value) > sizeof(Index) ? sizeof(Value) : sizeof(Index))) indexed {
  static_assert(is_indexable<Value, Index>,
                "floatomic: indexed takes a float or double and a 32- or 64-bit integer");
  Value value;
  Index index;

  /// Whether `a` wins a min, so that Kokkos' own atomics and ScatterView agree with ours.
  friend FLOATOMIC_FUNCTION bool operator<(const indexed& a, const indexed& b) {
    return scoring<false, false>::beats(a.value, a.index, b.value, b.index);
  }
  /// Whether `a` wins a max. On equal values this is the lower index again.
  friend FLOATOMIC_FUNCTION bool operator>(const indexed& a, const indexed& b) {
    return scoring<true, false>::beats(a.value, a.index, b.value, b.index);
  }
  friend FLOATOMIC_FUNCTION bool operator==(const indexed& a, const indexed& b) {
    return !(a < b) && !(b < a);
  }
  friend FLOATOMIC_FUNCTION bool operator!=(const indexed& a, const indexed& b) {
    return !(a == b);
  }
};

template <class Value, class Index>
indexed(Value, Index) -> indexed<Value, Index>;

}  // namespace detail::isolated

using detail::isolated::indexed;

namespace detail {

// Where a type with an index keeps its two parts.
template <class T, class = void>
struct indexed_parts {};

template <class T>
struct indexed_parts<T, std::enable_if_t<is_indexable<kokkos_val_loc_value<T>, decltype(T::loc)>>> {
  using value_type = decltype(T::val);
  using index_type = decltype(T::loc);
  static FLOATOMIC_FUNCTION value_type value(const T& x) { return x.val; }
  static FLOATOMIC_FUNCTION index_type index(const T& x) { return x.loc; }
};

template <class Value, class Index>
struct indexed_parts<indexed<Value, Index>> {
  using value_type = Value;
  using index_type = Index;
  static FLOATOMIC_FUNCTION Value value(const indexed<Value, Index>& x) { return x.value; }
  static FLOATOMIC_FUNCTION Index index(const indexed<Value, Index>& x) { return x.index; }
};

template <class T, class = void>
inline constexpr bool is_indexed = false;
template <class T>
inline constexpr bool is_indexed<T, std::void_t<typename indexed_parts<T>::index_type>> = true;

template <class T>
struct require_indexed {
  static_assert(is_indexed<std::remove_cv_t<T>>,
                "floatomic: ArgMin and ArgMax take a value with an index; write "
                "ArgMin<floatomic::indexed<double, int>>");
  using type = T;
};

}  // namespace detail
}  // namespace floatomic
