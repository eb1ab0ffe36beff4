// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kokkos/contributions.hpp"

#include <floatomic/scatter_view.hpp>

namespace kokkos_test {

template <class T, class Policy = fa::policy<>, class... Bound>
void scatter_into(const Kokkos::View<T*>& target, const std::vector<contribution<T>>& all,
                  Bound... bound) {
  using Sums = fa::ScatterReproducibleSum<T*, space, Policy>;
  fa::parallel_scatter("test", all.size(), contribute<Sums>{upload(all)}, Sums(target, bound...));
}

template <class T, class Policy = fa::policy<>, class... Bound>
std::vector<T> scattered(const std::vector<T>& start, const std::vector<contribution<T>>& all,
                         Bound... bound) {
  const auto target = upload(start);
  scatter_into<T, Policy>(target, all, bound...);
  return download(target);
}

template <class T>
T reduced(const std::vector<T>& values) {
  const auto view = upload(values);
  fa::exact_sum<T> total;
  Kokkos::parallel_reduce(
      values.size(), KOKKOS_LAMBDA(std::size_t i, fa::exact_sum<T>& sum) { sum += view(i); },
      fa::ReproducibleSum<T>(total));
  return total.value();
}

template <class Real>
struct Reproducible : testing::Test {
  using limits = std::numeric_limits<Real>;
  static constexpr std::size_t cells = 400;
  std::vector<contribution<Real>> all = hard_contributions<Real>(cells);
  std::vector<Real> zeros = std::vector<Real>(cells);
};

TEST(ReproducibleBound, ALooseOneLosesNoDigit) {
  const std::vector<contribution<double>> ones(100, {0, 1});
  EXPECT_EQ((scattered<double>({5}, ones, std::numeric_limits<double>::max())),
            (std::vector<double>{105}));
}

KERNEL_TEST(ReproducibleKernel, EveryFormGivesTheSameBits) {
  const std::vector<contribution<double>> all = hard_contributions<double>(400);
  const auto there = upload(all);
  const Kokkos::View<double*> by_view("sums", 400);
  const auto sums = fa::create_scatter_view<fa::ScatterReproducible>(by_view);
  fa::parallel_for(
      all.size(), KOKKOS_LAMBDA(std::size_t i) { sums.access()(there(i).cell) += there(i).value; });
  fa::contribute(by_view, sums);
  const std::vector<double> zeros(400);
  EXPECT_TRUE(same_bits(scattered(zeros, all), download(by_view)));
  EXPECT_TRUE(same_bits(scattered<double>(zeros, all, std::numeric_limits<double>::max()),
                        download(by_view)));
}

KERNEL_TEST(ReproducibleKernel, TheFunctorRunsOnce) {
  using Sums = fa::ScatterReproducibleSum<double*>;
  const auto pending = upload(std::vector<double>(800, 1));
  const Kokkos::View<double*> sums("sums", 8);
  fa::parallel_scatter(
      800,
      KOKKOS_LAMBDA(int i, const Sums::accessor& out) {
        out(i % 8) += pending(i);
        pending(i) -= 1;
      },
      Sums(sums));
  EXPECT_EQ(download(sums), std::vector<double>(8, 100));
  EXPECT_EQ(download(pending), std::vector<double>(800, 0));
}

using reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Reproducible, reals, );

TYPED_TEST(Reproducible, EachCellIsWithinAnEpsilonOfItsOwnMagnitudes) {
  SKIP_UNDER_FAST_MATH();
  std::mt19937_64 random(5);
  std::vector<TypeParam> start = this->zeros;
  std::vector<std::vector<TypeParam>> by_cell(this->cells);
  for (const auto& c : this->all) by_cell[c.cell].push_back(c.value);
  for (std::size_t cell = 0; cell < this->cells; cell += 2) {
    const bool is_alike = cell % 4 == 0 && !by_cell[cell].empty();
    start[cell] = is_alike ? by_cell[cell][0]
                           : terms::draw<TypeParam>(random, 1, terms::draw_top<TypeParam>(random),
                                                    1, false)[0];
    by_cell[cell].push_back(start[cell]);
  }
  const std::vector<TypeParam> sums = scattered(start, this->all);
  for (std::size_t cell = 0; cell < this->cells; ++cell) {
    double magnitudes = 0;
    for (const TypeParam x : by_cell[cell]) magnitudes += std::abs(x);
    ASSERT_LE(std::abs(terms::error_of(sums[cell], by_cell[cell])),
              TestFixture::limits::epsilon() * magnitudes)
        << "cell " << cell;
    // With no contribution far below the largest, nothing is lost before the one rounding.
    if (cell % 10 == 5 || cell % 100 == 0) {
      ASSERT_EQ(sums[cell], reduced(by_cell[cell])) << "cell " << cell;
    }
  }
}

TYPED_TEST(Reproducible, BitsDependOnNeitherOrderNorBackEndNorProcessor) {
  SKIP_UNDER_FAST_MATH();
  const std::vector<TypeParam> sums = scattered(this->zeros, this->all);
  std::mt19937_64 random(9);
  std::shuffle(this->all.begin(), this->all.end(), random);
  EXPECT_TRUE(same_bits(scattered(this->zeros, this->all), sums));
  std::reverse(this->all.begin(), this->all.end());
  EXPECT_TRUE(same_bits(
      scattered<TypeParam, fa::policy<fa::backend::cas, fa::direct>>(this->zeros, this->all),
      sums));
}

TYPED_TEST(Reproducible, ASmallTermSurvivesInEveryOrder) {
  std::vector<TypeParam> values = {-1e8, 1, 1e8};
  do {
    const std::vector<contribution<TypeParam>> three = {
        {0, values[0]}, {0, values[1]}, {0, values[2]}};
    EXPECT_EQ(scattered<TypeParam>({0}, three)[0], 1);
    EXPECT_EQ((scattered<TypeParam, fa::policy<>>({0}, three, TypeParam{1e8})[0]), 1);
    EXPECT_EQ(reduced(values), 1);
  } while (std::next_permutation(values.begin(), values.end()));
}

TYPED_TEST(Reproducible, UnderABoundOfAnySizeTheSumIsExact) {
  constexpr unsigned lossless = sizeof(TypeParam) == 8 ? 70 : 35;
  using format = std::numeric_limits<TypeParam>;
  std::mt19937_64 random(4);
  for (const int top :
       {format::min_exponent - 5, format::min_exponent + 20, 0, format::max_exponent - 20}) {
    std::vector<TypeParam> mixed = terms::draw<TypeParam>(random, 3000, top, lossless, true);
    const TypeParam bound = std::nextafter(std::ldexp(TypeParam{1}, top), TypeParam{0});
    std::vector<contribution<TypeParam>> some;
    some.reserve(mixed.size() + (1 << 15));
    for (const TypeParam x : mixed) some.push_back({0, x});
    for (std::size_t i = 0; i < 1 << 15; ++i)
      some.push_back({1 + i % 2, i % 2 == 0 ? bound : -bound});
    EXPECT_EQ((scattered<TypeParam, fa::policy<>>({0, 0, 0}, some, bound)),
              (std::vector<TypeParam>{reduced(mixed), bound * 0x1p14F, bound * -0x1p14F}));
  }
}

TYPED_TEST(Reproducible, NanAndInfinityGiveIeeeResults) {
  const TypeParam big = TestFixture::limits::infinity(), no = TestFixture::limits::quiet_NaN();
  const std::vector<contribution<TypeParam>> odd = {{0, big}, {0, 1}, {1, big}, {1, -big},
                                                    {2, -no}, {3, 1}, {4, big}};
  const std::vector<TypeParam> start = {1, 1, 1, -big, -big, -no, -0.0},
                               expected = {big, no, no, -big, no, -no, -0.0};
  EXPECT_TRUE(same_bits(scattered(start, odd), expected));
  EXPECT_TRUE(same_bits(scattered<TypeParam, fa::policy<>>(start, odd, TypeParam{1}), expected));
}

TYPED_TEST(Reproducible, ErrorsAreReportedAndLeaveTheTargetAlone) {
  const TypeParam big = TestFixture::limits::max();
  const auto target = upload<TypeParam>({1, 2});
  const auto message = [&](const std::vector<contribution<TypeParam>>& some, auto... bound) {
    try {
      scatter_into<TypeParam, fa::policy<>>(target, some, bound...);
    } catch (const std::exception& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  EXPECT_NE(message({{0, 5}, {1, big}, {1, big}}).find("overflows"), std::string::npos);
  EXPECT_NE(message({{0, 5}, {1, -5.5}}, TypeParam{5}).find("past the given bound"),
            std::string::npos);
  EXPECT_NE(message({}, TypeParam{-1}).find("must be finite"), std::string::npos);
  EXPECT_EQ(download(target), (std::vector<TypeParam>{1, 2}));
  EXPECT_EQ(scattered<TypeParam>({big}, {{0, big}, {0, -big}, {0, -big}})[0], 0);
  EXPECT_TRUE(scattered<TypeParam>({}, {}).empty());
}

KERNEL_TEST(ReproducibleKernel, SumsComplexNumbersIntoARank2ViewTwice) {
  using number = Kokkos::complex<double>;
  using Sums = fa::ScatterReproducibleSum<number**>;
  const Kokkos::View<number**, Kokkos::LayoutLeft> target("target", 2, 2);
  const Sums sums(target);
  for (int round = 0; round < 2; ++round) {
    sums.accumulate(space(), [](const Sums::accessor& out) {
      Kokkos::parallel_for(
          teams(10, Kokkos::AUTO), KOKKOS_LAMBDA(const team& member) {
            Kokkos::parallel_for(Kokkos::TeamThreadRange(member, 100),
                                 [&](int i) { out(i % 2, 1) -= number(0.1, i); });
          });
    });
  }
  EXPECT_EQ(download(target), (std::vector<number>{0, 0, {-100, -49000}, {-100, -50000}}));
}

}  // namespace kokkos_test
