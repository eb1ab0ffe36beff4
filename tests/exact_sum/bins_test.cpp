// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The binned sums behind local_sum and ScatterReproducible, with no Kokkos.

#include "exact_sum/terms.hpp"

#include <floatomic/detail/scatter/senders/binned_cells.hpp>
#include <floatomic/local_sum.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>
#include <functional>
#include <thread>

namespace {

using floatomic::local_sum;
using namespace floatomic::detail;

template <class Real>
local_sum<Real> local_sum_of(const std::vector<Real>& values) {
  local_sum<Real> sum;
  for (const Real x : values) sum += x;
  return sum;
}

// The windows may be claimed beforehand, for other bins than the terms will begin in.
template <class Real>
struct shared_cells {
  static constexpr std::int64_t count = 2;
  alignas(16) word64 words[binned_header::words + binned_cells<>::words_for_cell * count] = {};
  const binned_cells<> cells{words, count};

  void guess(int bin) const { cells.gets_window<Real>(bin); }
  void add(const binned_sum& sum) const { add_sum<Real>(cells, 1, sum); }
  void add(Real x) const {
    binned_sum alone;
    alone.add(x);
    add(alone);
  }

  Real value() const {
    unsigned errors = 0;
    const Real sum = cells.read(1).added_to(Real{0}, errors);
    raise_sum_errors(errors | cells.header().flags);
    return sum;
  }
};

template <class Real>
struct Bins : testing::Test {
  std::mt19937_64 random{1};

  std::vector<Real> draw(unsigned trial) {
    return terms::draw<Real>(random, 1 + trial % 60, terms::draw_top<Real>(random), 1 + trial % 400,
                             trial % 2 == 0);
  }
};
using reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Bins, reals, );

TYPED_TEST(Bins, LoseLessThanTheirBoundAndRoundOnce) {
  for (unsigned trial = 0; trial < 4000; ++trial) {
    const auto values = this->draw(trial);
    const TypeParam sum = local_sum_of(values).value();
    double largest = 0;
    for (const TypeParam x : values) largest = std::max<double>(largest, std::abs(x));
    const double error = terms::error_of(sum, values);
    const TypeParam next = std::nextafter(sum, error > 0 ? INFINITY : -INFINITY);
    const bool drops_digits = 1 + trial % 400 + std::numeric_limits<TypeParam>::digits > 100;
    const double dropped =
        drops_digits ? static_cast<double>(values.size()) * std::ldexp(largest, -108) : 0;
    ASSERT_LE(2 * std::abs(error), std::abs(static_cast<double>(next) - sum) + 2 * dropped)
        << "trial " << trial;
  }
}

TYPED_TEST(Bins, KeepTheDigit108PlacesBelowTheLargestTerm) {
  for (int top = -30; top < 60; ++top) {
    const TypeParam large = std::ldexp(TypeParam{1}, top), small = std::ldexp(large, -108);
    ASSERT_EQ(local_sum_of<TypeParam>({small, large, -large}).value(), small);
    ASSERT_EQ(local_sum_of<TypeParam>({large, -large, -small}).value(), -small);
  }
}

// As the manual has it: each term is cut off toward 0, at 108 places below the start of the largest
// term's bin, and the exact sum of what is left is rounded to nearest.
TYPED_TEST(Bins, FollowTheirDefinition) {
  for (unsigned trial = 0; trial < 4000; ++trial) {
    auto values = this->draw(trial);
    const TypeParam sum = local_sum_of(values).value();
    int first = -2000;
    for (const TypeParam x : values) first = x != 0 ? std::max(first, std::ilogb(x)) : first;
    const double bin_start = 54 * std::floor((first + 38) / 54.0) - 38;
    const auto unit = std::ldexp(TypeParam{1}, static_cast<int>(bin_start) - 108);
    for (TypeParam& x : values) x -= unit != 0 ? std::fmod(x, unit) : 0;
    const double error = terms::error_of(sum, values);
    const TypeParam next = std::nextafter(sum, error > 0 ? INFINITY : -INFINITY);
    ASSERT_LE(2 * std::abs(error), std::abs(static_cast<double>(next) - sum)) << "trial " << trial;
  }
}

TYPED_TEST(Bins, DependOnNeitherOrderNorGroupingNorWindows) {
  for (unsigned trial = 0; trial < 4000; ++trial) {
    auto values = this->draw(trial);
    const TypeParam expected = local_sum_of(values).value();
    std::shuffle(values.begin(), values.end(), this->random);
    const shared_cells<TypeParam> by_terms, by_wrong_guess, by_parts, by_total;
    for (int i = 0; i < 2; ++i) {
      by_wrong_guess.guess(easy_term<TypeParam>::top_of(values[0]) - 3 +
                           static_cast<int>(this->random() % 7));
    }
    local_sum<TypeParam> negative, joined;
    binned_sum parts[3], total;
    for (const TypeParam x : values) {
      by_terms.add(x);
      by_wrong_guess.add(x);
      negative -= x;
      parts[this->random() % 3].add(x);
    }
    for (const binned_sum& part : parts) {
      by_parts.add(part);
      total.add(part);
    }
    by_total.add(total);
    joined -= negative;
    for (const TypeParam sum : {by_terms.value(), by_wrong_guess.value(), by_parts.value(),
                                by_total.value(), joined.value()})
      ASSERT_EQ(to_word(sum), to_word(expected)) << "trial " << trial;
  }
}

TYPED_TEST(Bins, CutAnEasyTermAlikeUnderEveryRoundingMode) {
  using term = easy_term<TypeParam>;
  int easy = 0;
  for (unsigned trial = 0; trial < 1000; ++trial) {
    for (const volatile TypeParam x : this->draw(trial)) {
      if (!term::is_easy(term::top_of(x))) continue;
      ++easy;
      std::fesetround(trial % 3 == 0 ? FE_UPWARD : trial % 3 == 1 ? FE_DOWNWARD : FE_TOWARDZERO);
      const two_digits found = term::digits_of(x, term::top_of(x));
      std::fesetround(FE_TONEAREST);
      const binned_term wanted{float_parts<TypeParam>(x)};
      ASSERT_EQ(term::top_of(x), wanted.top);
      ASSERT_TRUE(std::equal(found.at, found.at + 2, wanted.digits.at)) << "trial " << trial;
    }
  }
  EXPECT_GT(easy, 3000);
}

TYPED_TEST(Bins, GiveIeeeResultsAndReportOverflow) {
  using limits = std::numeric_limits<TypeParam>;
  const TypeParam inf = limits::infinity(), big = limits::max(), nan = limits::quiet_NaN();
  const auto expect = [](const std::vector<TypeParam>& values, TypeParam expected) {
    shared_cells<TypeParam> shared;
    for (const TypeParam x : values) shared.add(x);
    EXPECT_EQ(to_word(shared.value()), to_word(expected));
    EXPECT_EQ(to_word(local_sum_of(values).value()), to_word(expected));
  };
  expect({big, big, -inf, big}, -inf);
  expect({inf, 1, -inf}, nan);
  expect({1, -nan}, nan);
  expect({big, big, -big, 0}, big);
  expect({limits::denorm_min(), limits::min()}, limits::denorm_min() + limits::min());
  EXPECT_EQ(local_sum_of<TypeParam>({big, big}).value(), inf);
  local_sum<TypeParam> negative;
  negative -= local_sum_of<TypeParam>({inf});
  EXPECT_EQ(negative.value(), -inf);
}

// Its upper digit is about the largest that a bin can be given.
constexpr double fullest = 0x1.fffffffffffffp15;

binned_sum sum_of_fullest(int doublings) {
  binned_sum sum;
  sum.add(fullest);
  for (int i = 0; i < doublings; ++i) sum.add(sum);
  return sum;
}

TEST(LocalSums, LoseNothingOnTheWayToAWiderSum) {
  const auto part = local_sum_of<float>({0x1p24F, 1});
  local_sum<double> wider;
  (wider += part) += -0x1p24;
  EXPECT_EQ(wider.value(), 1);
  floatomic::exact_sum<double> exact;
  (exact -= part) += local_sum_of<double>({0x1p24, 0x1p-60});
  EXPECT_EQ((exact += 1.0).value(), 0x1p-60);
}

// One word holds 512 of these digits. Then the terms alternate between two bins.
TEST(LocalSums, KeepLongRunsOfTheLargestDigitsInEachBin) {
  for (const double term : {fullest, -fullest, 0x1.fffffffffffffp-38, fullest * 0x1p54}) {
    local_sum<double> sum;
    for (int i = 0; i < 4096; ++i) sum += term;
    EXPECT_EQ(sum.value(), 4096 * term);
    for (int i = 0; i < 4096; ++i) (sum -= term) += term * 0x1p-54;
    EXPECT_EQ(sum.value(), 0x1p-42 * term);
  }
}

TEST(BinLimits, ALocalSumTakes2To55Terms) {
  local_sum<double> sum;
  sum += fullest;
  for (int i = 0; i < 55; ++i) sum += sum;
  EXPECT_EQ(sum.value(), fullest * 0x1p55);
  EXPECT_THROW((sum += sum).value(), std::overflow_error);
}

TEST(BinLimits, ASharedCellTakes2To42TermsAndReportsWhenItIsFull) {
  for (const double sign : {1, -1}) {
    shared_cells<double> shared;
    const binned_sum part = sign > 0 ? sum_of_fullest(30) : sum_of_fullest(30).negated();
    for (int i = 0; i < 1 << 12; ++i) shared.add(part);
    EXPECT_EQ(shared.value(), sign * fullest * 0x1p42);
    for (int i = 0; i < 1 << 10; ++i) shared.add(part);
    EXPECT_THROW(shared.value(), std::overflow_error);
  }
}

TEST(BinLimits, AClearedCellIsBlankWhateverItHeld) {
  shared_cells<double> shared;
  for (const double x : {1.0, 1e-15, 1e100, HUGE_VAL}) shared.add(x);
  shared.cells.clear(1, shared.cells.header());
  EXPECT_TRUE(std::all_of(shared.words + binned_header::words, std::end(shared.words),
                          [](word64 word) { return word == 0; }));
}

TEST(BinLimits, CarriesOfABinThatWasPushedOutAreForgotten) {
  shared_cells<double> shared;
  shared.add(sum_of_fullest(30));
  shared.add(0x1p200);
  shared.add(-0x1p200);
  EXPECT_EQ(shared.value(), 0);
}

void on_threads(const std::function<void(int)>& work) {
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) threads.emplace_back(work, t);
  for (std::thread& thread : threads) thread.join();
}

// With a window its words wrap, and without one the tagged words fill.
TEST(SharedBins, CarryWhileOtherThreadsAdd) {
  for (const int guess : {0, 2}) {
    const shared_cells<double> shared;
    shared.guess(easy_term<double>::top_of(fullest) + guess);
    const binned_sum part = sum_of_fullest(0);
    on_threads([&](int) {
      for (int i = 0; i < 1 << 19; ++i) shared.add(part);
    });
    EXPECT_NE(shared.cells.header().spilled_bins, 0U);
    EXPECT_EQ(shared.value(), fullest * 0x1p21);
  }
}

}  // namespace
