// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/running_sum.hpp>
#include <floatomic/exact_sum.hpp>

namespace floatomic {
namespace detail {

// Whether a sum of U can be added to one of T, member by member.
template <class T, class U>
using if_alike = std::enable_if_t<reals_of<T>::count == reals_of<U>::count>;

namespace isolated {

/// A thread's own partial sum, which is the same in every order. It starts at 0.
/// Adding it to another, or to a cell of a ScatterReproducible, gives the bits
/// that adding each of its terms there would, also between float and double. An exact_sum takes all
/// that it holds. Anywhere else it converts to its value().
template <class T>
class local_sum {
  using real = typename reals_of<T>::real;
  static constexpr int count = reals_of<T>::count;

 public:
  using value_type = T;

  FLOATOMIC_INLINED local_sum& operator+=(const T& x) { return add<false>(x); }
  FLOATOMIC_INLINED local_sum& operator-=(const T& x) { return add<true>(x); }

  template <class U, class = if_alike<T, U>>
  FLOATOMIC_FUNCTION local_sum& operator+=(const local_sum<U>& other) {
    for (int m = 0; m < count; ++m) members_[m].add(sum_members::at(other, m).whole());
    return *this;
  }
  template <class U, class = if_alike<T, U>>
  FLOATOMIC_FUNCTION local_sum& operator-=(const local_sum<U>& other) {
    for (int m = 0; m < count; ++m) members_[m].add(sum_members::at(other, m).whole().negated());
    return *this;
  }

  /// The sum, rounded once. It is infinite if it overflows. After too many terms, this throws
  /// std::overflow_error on the host, and stops the kernel on a GPU.
  FLOATOMIC_FUNCTION T value() const {
    unsigned errors = 0;
    pack<real, count> result;
    for (int m = 0; m < count; ++m) result.at[m] = members_[m].whole().added_to(real{0}, errors);
    detail::raise_sum_errors(errors & too_many);
    return detail::from_bytes<T>(result);
  }
  FLOATOMIC_FUNCTION operator T() const { return value(); }

 private:
  friend sum_members;

  template <bool Negates>
  FLOATOMIC_INLINED local_sum& add(const T& x) {
    const auto reals = detail::reals_in(x);
    for (int m = 0; m < count; ++m)
      members_[m].add(Negates ? detail::negated(reals.at[m]) : reals.at[m]);
    return *this;
  }

  running_sum members_[count];
};

template <class T, class U, class = if_alike<T, U>>
FLOATOMIC_FUNCTION exact_sum<T>& operator+=(exact_sum<T>& total, const local_sum<U>& part) {
  for (int m = 0; m < reals_of<T>::count; ++m)
    sum_members::at(total, m).add(sum_members::at(part, m).whole());
  return total;
}

template <class T, class U, class = if_alike<T, U>>
FLOATOMIC_FUNCTION exact_sum<T>& operator-=(exact_sum<T>& total, const local_sum<U>& part) {
  return total += local_sum<U>() -= part;
}

}  // namespace isolated
}  // namespace detail

using detail::isolated::local_sum;

}  // namespace floatomic
