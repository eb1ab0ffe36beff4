// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kokkos/support.hpp"

#include "harness/types.hpp"

#include <cmath>
#include <random>

namespace kokkos_test {

struct edge {
  float weight;
  int id;

  KOKKOS_FUNCTION bool operator<(const edge& other) const { return weight < other.weight; }
};

struct by_magnitude {
  float x, y;

  KOKKOS_FUNCTION bool operator<(const by_magnitude& other) const {
    return x * x < other.x * other.x;
  }
};

// Its sum counts the terms that went through operator+=.
struct tally {
  float sum, joins;

  KOKKOS_FUNCTION tally& operator+=(const tally& other) {
    return *this = {sum + other.sum, joins + other.joins + 1};
  }
};

// As people write for Kokkos::Sum: no struct of floats, with += and an identity.
struct summary {
  int count;
  float peak;

  KOKKOS_FUNCTION summary& operator+=(const summary& other) {
    return *this = {count + other.count, fa::maximum(peak, other.peak)};
  }
};

}  // namespace kokkos_test

template <>
struct Kokkos::reduction_identity<kokkos_test::summary> {
  static KOKKOS_FUNCTION kokkos_test::summary sum() { return {0, -100}; }
};

template <>
struct Kokkos::reduction_identity<kokkos_test::edge> {
  static KOKKOS_FUNCTION kokkos_test::edge min() { return {100, -1}; }
};

namespace kokkos_test {

template <class Reducer, class T = typename Reducer::value_type>
void reduce_into(const Reducer& reducer, const std::vector<T>& values) {
  const auto view = upload(values);
  Kokkos::parallel_reduce(
      values.size(), KOKKOS_LAMBDA(std::size_t i, T& partial) { reducer.join(partial, view(i)); },
      reducer);
}

template <class Reducer, class T = typename Reducer::value_type>
T reduce(const std::vector<T>& values) {
  T result{};
  reduce_into(Reducer(result), values);
  return result;
}

using propagating = fa::policy<fa::propagate_nan>;

TEST(Reducers, FollowTheNanPolicy) {
  SKIP_UNDER_FAST_MATH();
  EXPECT_EQ(reduce<fa::Max<double>>({5, nan, 1}), 5);
  EXPECT_EQ(reduce<fa::Min<double>>({-nan, 5, 1}), 1);
  EXPECT_TRUE(std::isnan(reduce<fa::Max<double, Kokkos::HostSpace, propagating>>({5, nan, 1})));
}

TEST(Reducers, OrderZerosAndNegativeValues) {
  EXPECT_FALSE(std::signbit(reduce<fa::Max<double>>({-0.0, 0.0, -0.0})));
  EXPECT_TRUE(std::signbit(reduce<fa::Min<double>>({0.0, -0.0, 0.0})));
  EXPECT_EQ(reduce<fa::Max<double>>({-0.0153, -0.883}), -0.0153);
}

TEST(Reducers, GiveInfiniteIdentities) {
  SKIP_UNDER_FAST_MATH();
  EXPECT_EQ(reduce<fa::Min<double>>(std::vector<double>(10, inf)), inf);
  EXPECT_EQ(reduce<fa::Max<double>>({}), -inf);
  EXPECT_EQ(reduce<fa::Max<double>>({nan, nan}), -inf);
  EXPECT_EQ(reduce<fa::Sum<double>>({}), 0);
}

TEST(Reducers, FillAView) {
  const Kokkos::View<float> result("result");
  reduce_into(fa::Max(result), {-3, -2, -7});
  EXPECT_EQ(download(result)[0], -2);
}

TEST(Reducers, CombineStructsAsTheAtomicsDo) {
  const std::vector<types::pair> pairs = {{1, -8}, {-2, 4}, {3, 5}};
  EXPECT_TRUE(same_bits<types::pair>(
      {reduce<fa::Sum<types::pair>>(pairs), reduce<fa::Min<types::pair>>(pairs)},
      {{2, 1}, {-2, -8}}));
  using number = Kokkos::complex<float>;
  EXPECT_EQ(reduce<fa::Sum<number>>(std::vector<number>(1000, {1, 2})), number(1000, 2000));
  EXPECT_EQ(reduce<fa::Min<edge>>({{3, 0}, {-1, 1}, {2, 2}}).id, 1);
  EXPECT_EQ(reduce<fa::Min<edge>>({}).id, -1);
}

TEST(Reducers, SumJoinsWithATypesOwnPlusEquals) {
  EXPECT_GE(reduce<fa::Sum<tally>>({{1, 0}, {2, 0}}).joins, 2);
  const summary total = reduce<fa::Sum<summary>>({{1, -5}, {2, -7}});
  EXPECT_EQ(total.count, 3);
  EXPECT_EQ(total.peak, -5);
}

TEST(ReducersDeathTest, RefuseAStartThatWouldWin) {
  by_magnitude start{};
  EXPECT_DEATH(fa::Max<by_magnitude>(start).init(start), "Kokkos::reduction_identity");
}

KERNEL_TEST(Reducers, ArgMinAndArgMaxAgreeWithTheAtomicsBitForBit) {
  using best = fa::indexed<float, int>;
  const float awkward[] = {float(nan), -float(nan), -0.0F, 0.0F, -2, float(inf), -float(inf), 3};
  std::mt19937 random(7);
  for (unsigned choices = 1; choices <= 8; ++choices) {
    std::vector<best> values(3000);
    for (best& x : values) x = {awkward[random() % choices], static_cast<int>(random() % 5000)};
    const auto view = upload(values);
    const auto cells = upload<best>(
        {fa::min_identity<best>(), fa::max_identity<best>(), fa::max_identity<best>()});
    Kokkos::parallel_for(
        values.size(), KOKKOS_LAMBDA(std::size_t i) {
          fa::atomic_min(&cells(0), view(i));
          fa::atomic_max(&cells(1), view(i));
          fa::atomic_max(&cells(2), view(i), propagating{});
        });
    EXPECT_TRUE(same_bits(download(cells),
                          {reduce<fa::ArgMin<best>>(values), reduce<fa::ArgMax<best>>(values),
                           reduce<fa::ArgMax<best, Kokkos::HostSpace, propagating>>(values)}));
  }
}

TEST(Reducers, TakeValLocScalar) {
  const auto best =
      reduce<fa::ArgMin<Kokkos::ValLocScalar<double, long>>>({{2, 7}, {1, 9}, {1, 4}});
  EXPECT_EQ(best.val, 1);
  EXPECT_EQ(best.loc, 4);
}

template <class T>
Kokkos::MinMaxScalar<T> range_of(const std::vector<T>& numbers) {
  const Kokkos::View<T*> values = upload(numbers);
  Kokkos::MinMaxScalar<T> range;
  Kokkos::parallel_reduce(
      numbers.size(),
      KOKKOS_LAMBDA(std::size_t i, Kokkos::MinMaxScalar<T>& own) {
        own.min_val = fa::minimum(own.min_val, values(i));
        own.max_val = fa::maximum(own.max_val, values(i));
      },
      fa::MinMax<T>(range));
  return range;
}

TEST(Reducers, MinMaxFollowsTheAtomics) {
  SKIP_UNDER_FAST_MATH();
  const auto zeros = range_of<double>({0.0, nan, nan, -0.0}), none = range_of<double>({nan});
  EXPECT_TRUE(same_bits<double>({zeros.min_val, zeros.max_val, none.min_val, none.max_val},
                                {-0.0, 0.0, inf, -inf}));
  const auto integers = range_of<int>({-3, -9, -5});
  EXPECT_EQ(integers.min_val, -9);
  EXPECT_EQ(integers.max_val, -3);
}

}  // namespace kokkos_test
