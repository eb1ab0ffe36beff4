// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kokkos/contributions.hpp"
#include "kokkos/on_blocks.hpp"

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
using reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Reproducible, reals, );

TYPED_TEST(Reproducible, EachCellIsWithinAnEpsilonOfItsOwnMagnitudes) {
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
  const std::vector<TypeParam> sums = scattered(this->zeros, this->all);
  std::mt19937_64 random(9);
  std::shuffle(this->all.begin(), this->all.end(), random);
  EXPECT_TRUE(same_bits(scattered(this->zeros, this->all), sums));
  std::reverse(this->all.begin(), this->all.end());
  EXPECT_TRUE(same_bits(
      scattered<TypeParam, fa::policy<fa::backend::cas, fa::direct>>(this->zeros, this->all),
      sums));
  // Every build, on every processor, must arrive at this one digest.
  std::uint64_t digest = 0;
  for (const TypeParam x : sums) digest = digest * 1000003 + fa::detail::to_word(x);
  EXPECT_EQ(digest, sizeof(TypeParam) == 4 ? 17281105570358852234U : 14339318569816413280U);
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

// Terms from the bound down to far below the last limb, and so many that the limbs wrap.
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

template <class Body, class Accessor>
void launch_with(int calls, const Body& body, const Accessor& out) {
  Kokkos::parallel_for(calls, KOKKOS_LAMBDA(int i) { body(i, out); });
}

// On a GPU a target tries the cache by itself, over some calls. Host teams run the same code.
KERNEL_TEST(ReproducibleKernel, ABlocksCacheChangesNoBit) {
  if (!on_host && !fa::detail::stopwatch<space>().works_on(space()))
    GTEST_SKIP() << "this space cannot time a trial of the cache";
  using Sums = fa::ScatterReproducibleSum<double* [3]>;
  constexpr int rows = 5000, calls = 1 << 17;
  const auto body = KOKKOS_LAMBDA(int i, const Sums::accessor& out) {
    // One row so hot that its limbs wrap, and more others than a cache holds.
    const int row = i % 4 != 0 ? 7 : i / 4 * 41 % rows;
    out(row, 0) += 0.99;
    out(row, 1) -= 0.99 - 1.0 / (i + 2);
    if (i % 3 != 0) out(row, 2) += i % 1000 == 0 ? 1e-20 / (i + 1) : 0.0;
  };
  for (const bool is_bounded : {true, false}) {
    const Kokkos::View<double* [3]> direct("direct", rows), cached("cached", rows);
    const auto sums_into = [&](const auto& view) {
      return is_bounded ? Sums(view, 0.99) : Sums(view);
    };
    sums_into(direct).accumulate(space(),
                                 [&](const Sums::accessor& out) { launch_with(calls, body, out); });
    const Sums target = sums_into(cached);
    int uses_of_cache = 0;
    for (int step = 0; step < (on_host ? 1 : 12); ++step) {
      Kokkos::deep_copy(cached, 0);
      const auto method = scatter_on_blocks(calls, body, target);
      uses_of_cache += method == fa::scatter_method::private_pages ? 1 : 0;
      ASSERT_TRUE(same_bits(download(cached), download(direct)));
    }
    EXPECT_GT(uses_of_cache, 0);
  }
}

// The limit is out of a test's reach, so this stands for ranks that have all but reached it.
struct busy_ranks {
  fa::detail::word64 truncated;

  friend void require_agreement(busy_ranks, const std::int64_t*, int, std::size_t, int,
                                fa::detail::word64) {}
  friend void share_scales(busy_ranks, fa::detail::word64*, std::int64_t) {}
  friend void share_errors(busy_ranks, fa::detail::word64*) {}
  friend void share_sums(busy_ranks ranks, float, fa::detail::word64* words, std::int64_t count) {
    auto* const status = words + fa::detail::reproducible_cell<float>::words * count;
    reinterpret_cast<fa::detail::reproducible_status*>(status)->truncated += ranks.truncated;
  }
};

KERNEL_TEST(ReproducibleKernel, ReportsTooManyTruncatedFloats) {
  using Sums = fa::ScatterReproducibleSum<float*>;
  const Kokkos::View<float*> target("target", 1);
  const auto launch = [](const Sums::accessor& out) {
    Kokkos::parallel_for(
        1, KOKKOS_LAMBDA(int) {
          out[0]++;
          out[0] += 1e-30F;
        });
  };
  const auto add_tiny_term = [&](std::uint64_t earlier) {
    Sums(target).accumulate(space(), launch, busy_ranks{earlier});
  };
  EXPECT_NO_THROW(add_tiny_term((std::uint64_t{1} << 34) - 1));
  EXPECT_THROW(add_tiny_term(std::uint64_t{1} << 34), std::overflow_error);
}

}  // namespace kokkos_test
