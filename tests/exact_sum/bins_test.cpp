// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The binned sums behind local_sum and ScatterReproducible, with no Kokkos.

#include "exact_sum/terms.hpp"

#include <floatomic/detail/exact/floating_bins.hpp>
#include <floatomic/detail/scatter/senders/binned_cells.hpp>
#include <floatomic/local_sum.hpp>

#include <gtest/gtest.h>

#include <algorithm>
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

template <class Real>
struct shared_cells {
  static constexpr std::int64_t count = 64;
  alignas(32) word64 words[binned_cells<Real>::words_for_cell * count + 1] = {};
  const binned_cells<Real> cells{words, count};

  Real value(std::int64_t index = 0) const {
    unsigned errors = 0;
    const Real sum = cells.read(index).added_to(Real{0}, errors);
    raise_sum_errors(errors | *cells.status());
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
    const bool drops_digits = 1 + trial % 400 + std::numeric_limits<TypeParam>::digits > 80;
    const double dropped =
        drops_digits ? static_cast<double>(values.size()) * std::ldexp(largest, -96) : 0;
    ASSERT_LE(2 * std::abs(error), std::abs(static_cast<double>(next) - sum) + 2 * dropped)
        << "trial " << trial;
  }
}

TYPED_TEST(Bins, KeepTheDigit96PlacesBelowTheLargestTerm) {
  for (int top = -30; top < 40; ++top) {
    const TypeParam large = std::ldexp(TypeParam{1}, top), small = std::ldexp(large, -96);
    ASSERT_EQ(local_sum_of<TypeParam>({small, large, -large}).value(), small);
    ASSERT_EQ(local_sum_of<TypeParam>({large, -large, -small}).value(), -small);
  }
}

TYPED_TEST(Bins, DependOnNeitherOrderNorGroupingNorStorage) {
  for (unsigned trial = 0; trial < 4000; ++trial) {
    auto values = this->draw(trial);
    const TypeParam expected = local_sum_of(values).value();
    std::shuffle(values.begin(), values.end(), this->random);
    shared_cells<TypeParam> by_terms, by_parts, by_total;
    local_sum<TypeParam> negative, joined;
    binned_sum parts[3];
    for (const TypeParam x : values) {
      by_terms.cells.add(0, x);
      negative -= x;
      parts[this->random() % 3].add(x);
    }
    bin_total total;
    for (const binned_sum& part : parts) {
      by_parts.cells.add(0, part);
      total.add(bin_total(part));
    }
    by_total.cells.add(0, total);
    joined -= negative;
    for (const TypeParam sum :
         {by_terms.value(), by_parts.value(), by_total.value(), joined.value()})
      ASSERT_EQ(to_word(sum), to_word(expected)) << "trial " << trial;
  }
}

TYPED_TEST(Bins, InDoublesHoldTheSameIntegers) {
  std::size_t easy = 0, all = 0;
  for (unsigned trial = 0; trial < 4000; ++trial) {
    binned_sum expected;
    floating_bins<TypeParam> sum;
    for (const TypeParam x : this->draw(trial)) {
      expected.add(x);
      if (sum.top() == 0) sum.prepare_for(x);
      ++all;
      if (!sum.add_if_easy(x)) {
        sum = floating_bins<TypeParam>(expected);
        continue;
      }
      ++easy;
      const binned_sum found = sum.as_integers();
      ASSERT_EQ(found.top, expected.top) << "trial " << trial;
      ASSERT_TRUE(std::equal(found.bins, found.bins + kept_bins, expected.bins))
          << "trial " << trial;
    }
  }
  EXPECT_GT(4 * easy, all);
}

TYPED_TEST(Bins, GiveIeeeResultsAndReportOverflow) {
  using limits = std::numeric_limits<TypeParam>;
  const TypeParam inf = limits::infinity(), big = limits::max(), nan = limits::quiet_NaN();
  const auto expect = [](const std::vector<TypeParam>& values, TypeParam expected) {
    shared_cells<TypeParam> shared;
    for (const TypeParam x : values) shared.cells.add(0, x);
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

// Its first digit is the largest that a bin can be given.
constexpr double fullest = 0x1.fffffffffffffp13;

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

TEST(BinLimits, ALocalSumTakesFewerThan2To31Terms) {
  ASSERT_EQ(binned_term<double>::of_normal(fullest).digits[0], 0xffffffff);
  local_sum<double> sum;
  sum += fullest;
  for (int i = 0; i < 30; ++i) (sum += sum) += fullest;
  EXPECT_EQ(sum.value(), fullest * 0x7fffffff);
  EXPECT_THROW((sum += fullest).value(), std::overflow_error);
}

TEST(BinLimits, DoublesTakeTermsOnlyWhileTheyAreExact) {
  floating_bins<double> sum;
  sum.prepare_for(fullest);
  std::int64_t terms = 0;
  while (terms < 1 << 22 && sum.add_if_easy(fullest)) ++terms;
  EXPECT_EQ(terms, 1 << 21);
  EXPECT_EQ(sum.as_integers().bins[0], terms * 0xffffffff);
  EXPECT_FALSE(sum.add_if_easy(sum));
}

TEST(BinLimits, ASharedCellTakes2To43TermsAndReportsWhenItIsFull) {
  for (const double sign : {1, -1}) {
    shared_cells<double> shared;
    const binned_sum part = sign > 0 ? sum_of_fullest(30) : sum_of_fullest(30).negated();
    for (int i = 0; i < 1 << 13; ++i) shared.cells.add(0, part);
    EXPECT_EQ(shared.value(), sign * fullest * 0x1p43);
    for (int i = 0; i < 1 << 14; ++i) shared.cells.add(0, part);
    EXPECT_THROW(shared.value(), std::overflow_error);
  }
}

TEST(BinLimits, SoDoesATotalOverRanks) {
  bin_total total(sum_of_fullest(30));
  unsigned errors = 0;
  for (int i = 0; i < 13; ++i) total.add(total);
  EXPECT_EQ(total.added_to(0.0, errors), fullest * 0x1p43);
  EXPECT_EQ(errors, 0U);
  for (int i = 0; i < 3; ++i) total.add(total);
  total.added_to(0.0, errors);
  EXPECT_EQ(errors, too_many);
}

TEST(BinLimits, CarriesOfABinThatWasPushedOutAreForgotten) {
  shared_cells<double> shared;
  shared.cells.add(0, sum_of_fullest(30));
  shared.cells.add(0, 0x1p128);
  shared.cells.add(0, -0x1p128);
  EXPECT_EQ(shared.value(), 0);
}

void on_threads(const std::function<void(int)>& work) {
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) threads.emplace_back(work, t);
  for (std::thread& thread : threads) thread.join();
}

TEST(SharedBins, CarryWhileOtherThreadsAdd) {
  shared_cells<double> shared;
  const binned_sum part = sum_of_fullest(5);
  on_threads([&](int) {
    for (int i = 0; i < 1 << 19; ++i) shared.cells.add(0, part);
  });
  EXPECT_NE(*shared.cells.status() & has_carries, 0U);
  EXPECT_EQ(shared.value(), fullest * 0x1p26);
}

}  // namespace
