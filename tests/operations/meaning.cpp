// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <floatomic/atomic.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>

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

namespace fa = floatomic;
using fa::is_supported, fa::operation;
using four_doubles = std::array<double, 4>;
static_assert(is_supported<std::int8_t, operation::fetch_nand> &&
              is_supported<volatile bool, operation::bit_or> && is_supported<four_doubles> &&
              is_supported<void*, operation::compare_exchange> &&
              is_supported<four_doubles, operation::fetch_add, fa::policy<fa::per_member>>);
static_assert(!is_supported<four_doubles, operation::fetch_add> &&
              !is_supported<four_doubles, operation::exchange> && !is_supported<bool> &&
              !is_supported<float, operation::mod> && !is_supported<const float> &&
              is_supported<long double> && !is_supported<pair, operation::mul> &&
              !is_supported<std::string>);
static_assert(fa::max_identity<std::int8_t>() == -128 && fa::min_identity<std::uint8_t>() == 255);

// The atomic and the pure function must agree.
template <class Op, class T>
T result_of(T start, T value) {
  alignas(16) T cell = start;
  const T old = update<Op, true, plain>(&cell, value), pure = combined<Op, plain>(start, value);
  EXPECT_TRUE(to_word(old) == to_word(start));
  EXPECT_TRUE(to_word(cell) == to_word(pure));
  return cell;
}

TEST(IntegersDeathTest, DividingByZeroStops) {
  EXPECT_DEATH((result_of<div_op, int>(1, 0)), "divided by zero");
  EXPECT_DEATH((result_of<mod_op, int>(1, 0)), "divided by zero");
}

enum class colours : unsigned { red = 1, green = 2, yellow = 3 };
colours operator|(colours a, colours b) {
  return static_cast<colours>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

TEST(Flags, MayBeBoolsOrEnums) {
  bool flag = false;
  EXPECT_FALSE(fa::atomic_fetch_or(&flag, true));
  EXPECT_FALSE(fa::atomic_xor_fetch(&flag, true));
  EXPECT_TRUE(fa::atomic_max_fetch(&flag, true));
  EXPECT_TRUE(fa::atomic_exchange(&flag, false));
  EXPECT_FALSE(fa::atomic_load(&flag));
  EXPECT_EQ((result_of<or_op>(colours::red, colours::green)), colours::yellow);
  EXPECT_EQ((result_of<max_op>(colours::red, colours::green)), colours::green);
  EXPECT_EQ((result_of<min_op>(colours::red, colours::green)), colours::red);
}

// As written for Kokkos' ScatterView, which calls nothing else.
struct sum_and_peak {
  float sum, peak;
  void operator+=(sum_and_peak other) { *this = {sum + other.sum, std::max(peak, other.peak)}; }
  void operator-=(sum_and_peak other) { sum -= other.sum; }
};

TEST(OwnOperators, MayBeCompoundAssignments) {
  EXPECT_EQ((result_of<add_op, sum_and_peak>({1, 5}, {2, 3})).peak, 5);
  EXPECT_EQ((result_of<sub_op, sum_and_peak>({1, 5}, {2, 3})).peak, 5);
}

TEST(CompareExchange, ComparesBits) {
  double cell = -0.0;
  EXPECT_FALSE(fa::atomic_compare_exchange_strong(&cell, 0.0, 1));
  EXPECT_TRUE(fa::atomic_compare_exchange_strong(&cell, -0.0, NAN));
  EXPECT_TRUE(fa::atomic_compare_exchange_strong(&cell, NAN, 2));
  EXPECT_EQ(fa::atomic_compare_exchange(&cell, 3, 4), 2);
  EXPECT_EQ(cell, 2);

  four_doubles wide{1, 2, 3, 4};
  const fa::policy<fa::thread_scope> unshared;
  EXPECT_FALSE(fa::atomic_compare_exchange_strong(&wide, {1, 2, 3, 5}, {}, unshared));
  EXPECT_TRUE(fa::atomic_compare_exchange_strong(&wide, {1, 2, 3, 4}, {}, unshared));
  EXPECT_EQ(wide, four_doubles{});
}

TEST(CompareExchange, IgnoresThePaddingOfOurTypes) {
  indexed<double, int> cell;
  std::memset(&cell, 0xab, sizeof(cell));
  cell.value = 1;
  cell.index = 2;
  EXPECT_EQ(fa::atomic_compare_exchange(&cell, {1, 3}, {5, 6}).index, 2);
  EXPECT_EQ(fa::atomic_compare_exchange(&cell, {1, 2}, {7, 8}).index, 2);
  EXPECT_EQ(cell.index, 8);
}

struct padded {
  short tag;
  float x;
  bool operator==(const padded& other) const { return tag == other.tag && x == other.x; }
};

// The caller compares what was found by ==, and so would not see a failure.
TEST(CompareExchange, IgnoresPaddingThatTheTypesOwnComparisonDoes) {
  alignas(8) padded cell;
  std::memset(&cell, 0xab, sizeof(cell));
  cell.tag = 1, cell.x = 2;
  EXPECT_EQ(fa::atomic_compare_exchange(&cell, {1, 2}, {3, 4}), (padded{1, 2}));
  EXPECT_EQ(cell, (padded{3, 4}));
}

TEST(OlderNames, DoAsTheNewOnes) {
  volatile int count = 0;
  fa::atomic_assign(&count, 5);
  fa::atomic_increment(&count);
  EXPECT_EQ(fa::atomic_load(&count), 6);
  std::complex<float> z(1, 2);
  fa::atomic_decrement(&z);
  EXPECT_EQ(z, std::complex<float>(0, 2));
}

TEST(Methods, NameTheInstructionsOfIntegers) {
  using fa::method_of, fa::technique;
  EXPECT_EQ(method_of<char>(operation::fetch_sub).uses, technique::native_add);
  EXPECT_EQ(method_of<long>(operation::bit_xor).uses, technique::native);
  EXPECT_EQ(method_of<int>(operation::fetch_lshift).uses, technique::cas_loop);
  EXPECT_EQ(method_of<float>(operation::exchange).uses, technique::native);
  EXPECT_EQ(method_of<float>(operation::bit_or).uses, technique::unavailable);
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
  expect_no_change<mul_op, plain>();
  expect_no_change<min_op, plain>();
  expect_no_change<max_op, plain>();
  expect_no_change<min_op, strict>();
  expect_no_change<max_op, strict>();
  EXPECT_EQ((neutral<mul_op, plain, std::complex<double>>()), 1.0);
  EXPECT_EQ((neutral<min_op, plain, std::int8_t>()), 127);
  EXPECT_EQ((neutral<max_op, plain, std::uint64_t>()), 0U);
  EXPECT_EQ((neutral<mul_op, plain, int>()), 1);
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
