// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "exact_sum/terms.hpp"

#include <floatomic/exact_sum.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>

namespace {

template <class T>
T sum_of(const std::vector<T>& values) {
  floatomic::exact_sum<T> halves[2];
  for (std::size_t i = 0; i < values.size(); ++i) halves[i % 2] += values[i];
  return (halves[0] + halves[1]).value();
}

template <class Real>
struct ExactSum : testing::Test {};
using reals = testing::Types<float, double>;
TYPED_TEST_SUITE(ExactSum, reals, );

TYPED_TEST(ExactSum, IsTheNearestFloat) {
  std::mt19937_64 random(1);
  for (unsigned trial = 0; trial < 2000; ++trial) {
    const auto values =
        terms::draw<TypeParam>(random, 1 + trial % 60, terms::draw_top<TypeParam>(random),
                               1 + trial % 300, trial % 2 == 0);
    const TypeParam sum = sum_of(values);
    const double error = terms::error_of(sum, values);
    const TypeParam next = std::nextafter(sum, error > 0 ? INFINITY : -INFINITY);
    ASSERT_LE(2 * std::abs(error), std::abs(static_cast<double>(next) - sum)) << "trial " << trial;
  }
}

TYPED_TEST(ExactSum, RoundsTiesToEven) {
  using limits = std::numeric_limits<TypeParam>;
  const TypeParam eps = limits::epsilon();
  EXPECT_EQ(sum_of<TypeParam>({1, eps / 2}), 1);
  EXPECT_EQ(sum_of<TypeParam>({1, eps, eps / 2}), 1 + 2 * eps);
  EXPECT_EQ(sum_of<TypeParam>({-1, -eps / 2, -limits::denorm_min()}), -1 - eps);
}

TYPED_TEST(ExactSum, GivesIeeeResultsAndReportsOverflow) {
  using limits = std::numeric_limits<TypeParam>;
  const TypeParam inf = limits::infinity(), big = limits::max();
  EXPECT_EQ(sum_of<TypeParam>({big, big, -inf}), -inf);
  EXPECT_TRUE(std::isnan(sum_of<TypeParam>({inf, 1, -inf})));
  EXPECT_TRUE(std::isnan(sum_of<TypeParam>({1, limits::quiet_NaN()})));
  EXPECT_EQ(sum_of<TypeParam>({big, -big, big, 0, big, -big}), big);
  EXPECT_THROW(sum_of<TypeParam>({big, big}), std::overflow_error);
}

TYPED_TEST(ExactSum, ReportsTooManyTermsInsteadOfWrapping) {
  floatomic::exact_sum<TypeParam> sum;
  sum += 1;
  for (int i = 0; i < 3000; ++i) sum = sum + sum;  // All bits have left the top by now.
  EXPECT_THROW(sum.value(), std::overflow_error);
}

TYPED_TEST(ExactSum, AddsComplexNumbers) {
  using number = std::complex<TypeParam>;
  EXPECT_EQ(sum_of<number>({{1e30F, 2}, {1, 1e-30F}, {-1e30F, -2}}), number(1, 1e-30F));
}

// What a reproducible scatter leaves in a cell that held `old`.
template <class Real>
Real scattered_onto(Real old, const std::vector<Real>& values) {
  using namespace floatomic::detail;
  binned_sum all;
  for (const Real x : values) all.add(x);
  unsigned errors = 0;
  const Real sum = all.added_to(old, errors);
  EXPECT_EQ(errors, 0U);
  return sum;
}

TYPED_TEST(ExactSum, ATinyOldValueBreaksAScattersTie) {
  using limits = std::numeric_limits<TypeParam>;
  const TypeParam eps = limits::epsilon();
  for (const TypeParam one : {TypeParam{1}, TypeParam{-1}}) {
    for (const TypeParam tiny : {limits::denorm_min(), limits::min() * 4e7F, eps * eps * eps}) {
      EXPECT_EQ(scattered_onto(one * tiny, {one, one * eps / 2}), one + one * eps);
      EXPECT_EQ(scattered_onto(-one * tiny, {one, one * eps / 2}), one);
      EXPECT_EQ(scattered_onto(-one * tiny, {one + one * eps, one * eps / 2}), one + one * eps);
    }
  }
}

TYPED_TEST(ExactSum, AScatterRoundsOnceOntoAnOldValueOfAnySize) {
  using limits = std::numeric_limits<TypeParam>;
  const TypeParam eps = limits::epsilon();
  for (int exponent = limits::min_exponent; exponent < limits::max_exponent; ++exponent) {
    for (const TypeParam old : {TypeParam{1}, TypeParam{-1}, 1 + eps, -1 - eps}) {
      for (const TypeParam last : {TypeParam{0}, eps / 2, -eps / 4}) {
        const TypeParam start = std::ldexp(old, exponent);
        ASSERT_EQ(scattered_onto(start, {1, last}), sum_of<TypeParam>({start, 1, last})) << start;
      }
    }
  }
}

}  // namespace
