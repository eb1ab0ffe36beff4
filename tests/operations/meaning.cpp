// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <floatomic/atomic.hpp>

#include <gtest/gtest.h>

#include <complex>
#include <cstdint>
#include <cstring>
#include <limits>

namespace {

using namespace floatomic::detail;
using floatomic::indexed;
using plain = settings<>;
using strict = settings<floatomic::propagate_nan>;

struct pair {
  float x, y;
};
struct with_own_minus {
  float x, y;
  with_own_minus operator-(with_own_minus other) const { return {x - other.y, y - other.x}; }
};
struct fraction {
  int above, below;
  fraction operator*(fraction other) const { return {above * other.above, below * other.below}; }
  fraction operator/(fraction other) const { return {above * other.below, below * other.above}; }
};

static_assert(has_neutral<add_op, pair> && has_neutral<max_op, indexed<float, int>> &&
              has_neutral<mul_op, std::complex<float>> && has_neutral<min_op, char>);
static_assert(!has_neutral<add_op, with_own_minus> && !has_neutral<mul_op, fraction> &&
              !has_neutral<mul_op, pair> && !has_neutral<max_op, std::complex<float>>);
static_assert(can_update_internally<div_op, std::int8_t, plain>);

// The atomic and the pure function must agree.
template <class Op, class T>
T result_of(T start, T value) {
  alignas(16) T cell = start;
  const T old = update<Op, true, plain>(&cell, value), pure = combined<Op, plain>(start, value);
  EXPECT_TRUE(to_word(old) == to_word(start));
  EXPECT_TRUE(to_word(cell) == to_word(pure));
  return cell;
}

template <class Integer>
struct Integers : testing::Test {};
using integers = testing::Types<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, int,
                                unsigned, long, unsigned long long>;
TYPED_TEST_SUITE(Integers, integers, );

TYPED_TEST(Integers, Wrap) {
  using T = TypeParam;
  constexpr T low = std::numeric_limits<T>::lowest(), high = std::numeric_limits<T>::max();
  EXPECT_EQ((result_of<add_op, T>(high, 1)), low);
  EXPECT_EQ((result_of<sub_op, T>(low, 1)), high);
  EXPECT_EQ((result_of<sub_op, T>(0, low)), low);
  EXPECT_EQ((result_of<mul_op, T>(high, high)), T{1});
  EXPECT_EQ((result_of<div_op, T>(7, 2)), T{3});
  EXPECT_EQ((result_of<div_op, T>(low, static_cast<T>(-1))), low);
  EXPECT_EQ((result_of<min_op, T>(high, low)), low);
  EXPECT_EQ((result_of<max_op, T>(high, low)), high);
  EXPECT_EQ((neutral<min_op, plain, T>()), high);
  EXPECT_EQ((neutral<max_op, plain, T>()), low);
  EXPECT_EQ((neutral<sub_op, plain, T>()), T{0});
  EXPECT_EQ((neutral<div_op, plain, T>()), T{1});
  EXPECT_EQ(floatomic::method_of<T>(floatomic::operation::add).uses,
            floatomic::technique::unavailable);
}

TEST(IntegersDeathTest, DividingByZeroStops) {
  EXPECT_DEATH((result_of<div_op, int>(1, 0)), "divided by zero");
}

TEST(Products, OfComplexNumbersAreNotMemberWise) {
  using number = std::complex<float>;
  EXPECT_EQ((result_of<mul_op, number>({1, 2}, {3, 4})), number(-5, 10));
  EXPECT_EQ((result_of<div_op, number>({0, 10}, {2, 4})), number(2, 1));
  EXPECT_EQ((result_of<div_op, number>({6, 8}, {4, 2})), number(2, 1));
  EXPECT_EQ((result_of<div_op, number>({1e30F, 1e30F}, {1e30F, 1e30F})), number(1, 0));
  EXPECT_EQ((result_of<div_op, number>({1, -1}, {0, 0})), number(INFINITY, -INFINITY));
  EXPECT_EQ((result_of<mul_op, std::complex<double>>({0, 1}, {0, 1})), -1.0);
}

TEST(Products, UseATypesOwnOperators) {
  EXPECT_EQ((result_of<mul_op, fraction>({1, 2}, {3, 5})).below, 10);
  EXPECT_EQ((result_of<div_op, fraction>({1, 2}, {3, 5})).below, 6);
}

template <class Op, class S>
void expect_no_change() {
  const auto nothing = neutral<Op, S, double>();
  EXPECT_TRUE((is_neutral<Op, S>(nothing)));
  EXPECT_FALSE((is_neutral<Op, S>(-nothing)));
  for (const double cell : {0.0, -0.0, 3.0, HUGE_VAL, -HUGE_VAL, std::nan("")}) {
    EXPECT_EQ(to_word(combined<Op, S>(cell, nothing)), to_word(cell)) << cell;
  }
}

TEST(NeutralValues, ChangeNoCell) {
  expect_no_change<add_op, plain>();
  expect_no_change<sub_op, plain>();
  expect_no_change<mul_op, plain>();
  expect_no_change<div_op, plain>();
  expect_no_change<min_op, plain>();
  expect_no_change<max_op, plain>();
  expect_no_change<min_op, strict>();
  expect_no_change<max_op, strict>();
  EXPECT_EQ((neutral<mul_op, plain, std::complex<double>>()), 1.0);
}

TEST(NeutralValues, AreKnownByEveryMemberAndNoPadding) {
  EXPECT_TRUE((is_neutral<add_op, plain>(pair{-0.0F, -0.0F})));
  EXPECT_FALSE((is_neutral<add_op, plain>(pair{-0.0F, 0.0F})));
  EXPECT_FALSE((is_neutral<mul_op, plain>(std::complex<float>(1, 1))));
  indexed<double, int> padded;
  std::memset(&padded, 0xab, sizeof(padded));
  padded.value = -HUGE_VAL;
  padded.index = std::numeric_limits<int>::max();
  EXPECT_TRUE((is_neutral<max_op, strict>(padded)));
  padded.index = 0;
  EXPECT_FALSE((is_neutral<max_op, strict>(padded)));
}

}  // namespace
