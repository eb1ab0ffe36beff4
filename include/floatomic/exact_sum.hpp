// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations.hpp>
#include <floatomic/detail/exact/bins.hpp>

namespace floatomic {
namespace detail {

// A sum that never rounds: one integer, in units of the smallest subnormal, wide enough for every
// finite Real and for 2^62 of them added up. Cost: 280 bytes for a double and 48 for a float. An
// add touches two words and rarely more; a join touches all.
template <class Real>
class exact_real {
  using parts = float_parts<Real>;
  static constexpr int words = (parts::last_position + parts::precision + 63) / 64 + 1;

 public:
  // Touches only the words that the number and its carry reach.
  FLOATOMIC_FUNCTION void add(const parts& x) {
    flags_ |= x.flags;
    if (x.flags != 0) return;
    const int first = x.position / 64;
    const wide<2> addend = x.template in_units<2>(64 * first);
    const wide<3> sum =
        wide<3>{{sum_.at[first], sum_.at[first + 1], 0}} + addend.template shifted<3>(0);
    sum_.at[first] = sum.at[0];
    sum_.at[first + 1] = sum.at[1];
    const word64 carry = sum.at[2];  // 1, 0 or -1
    for (int i = first + 2; carry != 0 && i < words; ++i) {
      sum_.at[i] += carry;
      if (sum_.at[i] != (carry == 1 ? 0 : carry)) break;
    }
  }

  // Digits below the smallest Real are cut off.
  FLOATOMIC_FUNCTION void add(const binned_sum& other) {
    const wide<4> digits = other.as_integer();
    const int room = 64 * words - other.unit<Real>();
    exact_real whole;
    whole.flags_ = other.flags;
    if (room > 0 && digits.fits_in(room)) {
      whole.sum_ = digits.shifted<words>(other.unit<Real>());
    } else {
      whole.flags_ |= overflowed;
    }
    add(whole);
  }

  FLOATOMIC_FUNCTION void add(const exact_real& other) {
    const bool was_negative = sum_.is_negative(),
               signs_agree = was_negative == other.sum_.is_negative();
    sum_ = sum_ + other.sum_;
    flags_ |= other.flags_ | (signs_agree && sum_.is_negative() != was_negative ? too_many : 0U);
  }

  // For a sum that many threads share, by `Atomics::update<Op>(word, x)`, which gives the old word.
  // Each word then counts as signed, so that a negative number too touches only its own few, and
  // whoever makes one wrap carries into the next. `end_signed_words` must come before any other
  // use.
  template <class Atomics>
  FLOATOMIC_FUNCTION void add_with_signed_words(const exact_real& other) {
    unsigned flags = other.flags_;
    word64 borrowed = 0;
    for (int i = 0; i < words; ++i) {
      word64 amount = other.sum_.at[i] + borrowed;
      borrowed = amount >> 63 != 0 || amount < borrowed ? 1 : 0;
      for (int to = i; to < words && amount != 0; ++to)
        amount =
            detail::signed_carry(Atomics::template update<add_op>(sum_.at + to, amount), amount);
      if (amount != 0) flags |= too_many;
    }
    if (flags != 0) Atomics::template update<or_op>(&flags_, flags);
  }

  FLOATOMIC_FUNCTION void end_signed_words() {
    wide<words> borrows{};
    for (int i = 1; i < words; ++i) borrows.at[i] = sum_.at[i - 1] >> 63;
    sum_ = sum_ + borrows.negated_if(true);
  }

  FLOATOMIC_FUNCTION Real value(unsigned& errors) const {
    unsigned flags = flags_;
    const Real result = detail::rounded<Real>(sum_, 0, flags);
    errors |= flags & sum_errors;
    return result;
  }

 private:
  wide<words> sum_{};
  unsigned flags_ = 0;
};

// Lets the library take a sum of structs apart.
struct sum_members {
  template <class Sum>
  static constexpr int count = reals_of<typename Sum::value_type>::count;

  template <class Sum>
  static FLOATOMIC_FUNCTION auto& at(Sum& sum, int member) {
    return sum.members_[member];
  }
};

// A namespace of its own keeps our functions out of argument-dependent lookup on this type.
namespace isolated {

/// A sum that rounds nothing until it is read, and so is the same in every order. It starts at 0.
template <class T>
class exact_sum {
  using real = typename reals_of<T>::real;
  static constexpr int count = reals_of<T>::count;

 public:
  using value_type = T;

  FLOATOMIC_FUNCTION exact_sum& operator+=(const T& x) { return add<false>(x); }
  FLOATOMIC_FUNCTION exact_sum& operator-=(const T& x) { return add<true>(x); }

  FLOATOMIC_FUNCTION exact_sum& operator+=(const exact_sum& other) {
    for (int m = 0; m < count; ++m) members_[m].add(other.members_[m]);
    return *this;
  }
  friend FLOATOMIC_FUNCTION exact_sum operator+(exact_sum a, const exact_sum& b) { return a += b; }

  /// The nearest T. If finite terms overflow it, this throws std::overflow_error on the host, and
  /// stops the kernel on a GPU.
  FLOATOMIC_FUNCTION T value() const {
    unsigned errors = 0;
    pack<real, count> result;
    for (int m = 0; m < count; ++m) result.at[m] = members_[m].value(errors);
    detail::raise_sum_errors(errors);
    return detail::from_bytes<T>(result);
  }

 private:
  friend sum_members;

  template <bool Negates>
  FLOATOMIC_FUNCTION exact_sum& add(const T& x) {
    const auto reals = detail::reals_in(x);
    for (int m = 0; m < count; ++m) {
      members_[m].add(float_parts<real>(Negates ? detail::negated(reals.at[m]) : reals.at[m]));
    }
    return *this;
  }

  exact_real<real> members_[count];
};

}  // namespace isolated

template <class T>
inline constexpr bool is_exact_sum = false;
template <class T>
inline constexpr bool is_exact_sum<isolated::exact_sum<T>> = true;

}  // namespace detail

using detail::isolated::exact_sum;

}  // namespace floatomic
