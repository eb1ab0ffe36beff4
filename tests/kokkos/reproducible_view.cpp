// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// ScatterView with ScatterReproducible.

#include "kokkos/contributions.hpp"

#include <floatomic/scatter_view.hpp>

namespace kokkos_test {

template <class T>
using reproducible_view =
    decltype(fa::create_scatter_view<fa::ScatterReproducible>(Kokkos::View<T*>()));

template <class T>
void add_all(const reproducible_view<T>& sums, const std::vector<contribution<T>>& all) {
  const auto terms = upload(all);
  Kokkos::parallel_for(
      all.size(), KOKKOS_LAMBDA(std::size_t i) {
        // Both arms, so that a GPU's lanes also arrive in parts.
        const auto out = sums.access();
        if (i % 4096 < 2048 || i % 5 < 3) {
          out(terms(i).cell) += terms(i).value;
        } else {
          out(terms(i).cell) -= -terms(i).value;
        }
      });
}

template <class T>
std::vector<T> viewed(const std::vector<T>& start, const std::vector<contribution<T>>& all) {
  const auto target = upload(start);
  const auto sums = fa::create_scatter_view<fa::ScatterReproducible>(target);
  add_all(sums, all);
  fa::contribute(target, sums);
  return download(target);
}

template <class Real>
struct ReproducibleView : testing::Test {
  using limits = std::numeric_limits<Real>;
  static constexpr std::size_t cells = 1200;
  std::vector<contribution<Real>> all = hard_contributions<Real>(cells);
  std::vector<Real> zeros = std::vector<Real>(cells);
};
using reals = testing::Types<float, double>;
TYPED_TEST_SUITE(ReproducibleView, reals, );

// Neighbouring cells lie hundreds of decades apart.
TYPED_TEST(ReproducibleView, EachCellIsWithinAnEpsilonOfItsOwnMagnitudes) {
  SKIP_UNDER_FAST_MATH();
  std::vector<TypeParam> start = this->zeros;
  std::vector<std::vector<TypeParam>> by_cell(this->cells);
  for (const auto& c : this->all) by_cell[c.cell].push_back(c.value);
  for (std::size_t cell = 0; cell < this->cells; cell += 3) {
    if (!by_cell[cell].empty()) by_cell[cell].push_back(start[cell] = by_cell[cell].back() / -3);
  }
  const std::vector<TypeParam> sums = viewed(start, this->all);
  for (std::size_t cell = 0; cell < this->cells; ++cell) {
    double magnitudes = 0;
    for (const TypeParam x : by_cell[cell]) magnitudes += std::abs(x);
    ASSERT_LE(std::abs(terms::error_of(sums[cell], by_cell[cell])),
              TestFixture::limits::epsilon() * magnitudes)
        << "cell " << cell;
  }
}

TYPED_TEST(ReproducibleView, BitsDependOnNeitherOrderNorProcessorNorEarlierSteps) {
  SKIP_UNDER_FAST_MATH();
  const std::vector<TypeParam> expected = local_sums(this->cells, this->all);
  EXPECT_TRUE(same_bits(viewed(this->zeros, this->all), expected));

  const auto target = upload(this->zeros);
  auto sums = fa::create_scatter_view<fa::ScatterReproducible>(target);
  add_all<TypeParam>(sums, {{0, TestFixture::limits::infinity()}, {1, TestFixture::limits::max()}});
  sums.reset();
  std::mt19937_64 random(9);
  std::shuffle(this->all.begin(), this->all.end(), random);
  add_all(sums, this->all);
  fa::contribute(target, sums);
  EXPECT_TRUE(same_bits(download(target), expected));

  // Every build, on every processor, must arrive at this one digest.
  std::uint64_t digest = 0;
  for (const TypeParam x : expected) digest = digest * 1000003 + fa::detail::to_word(x);
  EXPECT_EQ(digest, sizeof(TypeParam) == 4 ? 10142185394537230601U : 9221453724281662267U);
}

// All threads meet on a few cells, whose bins keep being pushed out. The large terms cancel, so
// the result shows the lowest bins.
TYPED_TEST(ReproducibleView, ThreadsThatRaiseACellTogetherAgreeWithASerialLoop) {
  constexpr std::size_t few = 64, run = 4096;
  std::mt19937_64 random(3);
  std::vector<contribution<TypeParam>> rising;
  for (std::size_t cell = 0; cell < few; ++cell) {
    for (const TypeParam x : terms::draw<TypeParam>(random, run, 100, 220, false)) {
      rising.push_back({cell, x});
      if (std::abs(x) > 1e10F) rising.push_back({cell, -x});
    }
  }
  const std::vector<TypeParam> start(few), expected = local_sums(few, rising);
  EXPECT_TRUE(same_bits(viewed(start, rising), expected));
  std::shuffle(rising.begin(), rising.end(), random);
  EXPECT_TRUE(same_bits(viewed(start, rising), expected));
}

TYPED_TEST(ReproducibleView, NanAndInfinityGiveIeeeResults) {
  const TypeParam big = TestFixture::limits::infinity(), no = TestFixture::limits::quiet_NaN();
  const std::vector<contribution<TypeParam>> odd = {
      {0, big}, {0, 1}, {1, big}, {1, -big}, {2, -no}, {3, 1}, {4, big}, {7, 1}, {7, -1}};
  EXPECT_TRUE(same_bits(viewed<TypeParam>({1, 1, 1, -big, -big, -no, -0.0, -0.0}, odd),
                        {big, no, no, -big, no, -no, -0.0, -0.0}));
}

TYPED_TEST(ReproducibleView, AnOverflowThrowsAndLosesNothing) {
  const TypeParam big = TestFixture::limits::max();
  const auto target = upload<TypeParam>({1, big});
  const auto sums = fa::create_scatter_view<fa::ScatterReproducible>(target);
  add_all<TypeParam>(sums, {{0, 5}, {1, big * TestFixture::limits::epsilon()}});
  EXPECT_THROW(fa::contribute(target, sums), std::overflow_error);
  EXPECT_EQ(download(target), (std::vector<TypeParam>{1, big}));
  add_all<TypeParam>(sums, {{1, -big}});
  fa::contribute(target, sums);
  EXPECT_EQ(download(target), (std::vector<TypeParam>{6, big * TestFixture::limits::epsilon()}));
  EXPECT_TRUE(viewed<TypeParam>({}, {}).empty());
}

TEST(ReproducibleViewCalls, EachTermCountsOnceInItsOwnView) {
  const auto target = upload<double>({1e-300, 2}), other = upload<double>({0, 10});
  auto sums = fa::create_scatter_view<fa::ScatterReproducible>(target);
  add_all<double>(sums, {{0, 1}, {0, 0x1p-53}, {1, 3}});
  EXPECT_EQ(download(target), (std::vector<double>{1e-300, 2}));
  fa::contribute(target, sums);
  EXPECT_EQ(download(target), (std::vector<double>{1 + 0x1p-52, 5}));
  add_all<double>(sums, {{1, 4}});
  fa::contribute(other, sums);
  EXPECT_EQ(download(other)[1], 17);
  fa::contribute(space(), target, sums);
  fa::contribute(target, sums);
  EXPECT_EQ(download(target)[1], 9);
  EXPECT_EQ(download(sums.subview())[1], 7);
  sums.reset_except(target);
  fa::contribute(target, sums);
  EXPECT_EQ(download(target)[1], 9);
  EXPECT_EQ(download(sums.subview())[1], 0);
}

TEST(ReproducibleViewCalls, EachTermCountsOnceInASubview) {
  auto sums = fa::create_scatter_view<fa::ScatterReproducible>(upload<double>({0}));
  add_all<double>(sums, {{0, 100}});
  const auto shown = sums.subview();
  fa::contribute(shown, sums);
  EXPECT_EQ(download(shown)[0], 100);
  for (const double total : {101, 102}) {
    add_all<double>(sums, {{0, 1}});
    fa::contribute(shown, sums);
    EXPECT_EQ(download(shown)[0], total);
    sums.reset_except(shown);
  }
}

KERNEL_TEST(ReproducibleViewCalls, ALocalSumOfFloatsLosesNothingAndMayOverflow) {
  const auto target = upload<double>({0, 0});
  const auto sums = fa::create_scatter_view<fa::ScatterReproducible>(target);
  Kokkos::parallel_for(
      1, KOKKOS_LAMBDA(int) {
        fa::local_sum<float> own, huge;
        (own += 0x1p24F) += 1;
        sums.access()(0) += own;
        sums.access()(0) -= 0x1p24;
        for (int i = 0; i < 4; ++i) huge += 1e38F;
        target(1) = huge;
      });
  fa::contribute(target, sums);
  EXPECT_EQ(download(target), (std::vector<double>{1, inf}));
}

TEST(ReproducibleViewCalls, ResizeKeepsEveryDigitAndReallocNone) {
  reproducible_view<double> sums;
  EXPECT_FALSE(sums.is_allocated());
  sums = reproducible_view<double>("sums", 3);
  add_all<double>(sums, {{0, 1e20}, {0, 1}, {1, -inf}, {2, 7}});
  sums.resize(2);
  sums.resize(1000);
  add_all<double>(sums, {{0, -1e20}, {999, 4}});
  std::vector<double> expected(1000);
  expected[0] = 1, expected[1] = -inf, expected[999] = 4;
  EXPECT_EQ(download(sums.subview()), expected);
  sums.realloc(2);
  EXPECT_EQ(download(sums.subview()), (std::vector<double>{0, 0}));
}

KERNEL_TEST(ReproducibleViewCalls, ALocalSumGivesTheBitsOfItsTerms) {
  constexpr std::size_t cells = 300, run = 37;
  auto all = hard_contributions<double>(cells);
  all.push_back({7, inf});
  const auto terms = upload(all);
  const auto target = upload(std::vector<double>(cells));
  const auto sums = fa::create_scatter_view<fa::ScatterReproducible>(target);
  Kokkos::parallel_for(
      all.size() / run + 1, KOKKOS_LAMBDA(std::size_t part) {
        const auto out = sums.access();
        fa::local_sum<double> own;
        for (std::size_t i = part * run; i < (part + 1) * run && i < terms.size(); ++i) {
          own -= terms(i).value;
          if (i + 1 < terms.size() && (i + 1) % run != 0 && terms(i + 1).cell == terms(i).cell)
            continue;
          out(terms(i).cell) -= own;
          own = {};
        }
      });
  fa::contribute(target, sums);
  EXPECT_TRUE(same_bits(download(target), local_sums(cells, all)));
}

KOKKOS_INLINE_FUNCTION double pair_force(int i, int j) { return 1e3 / (i * i * i - j * j * j); }

// The manual's example. Each atom lists the next 8, starting from the one numbered `first`.
std::vector<double> forces_with_lists_from(int first) {
  constexpr int atoms = 100, listed = 8;
  const auto neighbour = KOKKOS_LAMBDA(int i, int n) {
    return (i + 1 + (first + n) % listed) % atoms;
  };
  const Kokkos::View<double*> force("force", atoms);

  auto sums = floatomic::create_scatter_view<floatomic::ScatterReproducible>(force);
  floatomic::parallel_for(
      "force", atoms, KOKKOS_LAMBDA(int i) {
        const auto f = sums.access();
        floatomic::local_sum<double> own;
        for (int n = 0; n < listed; ++n) {
          const int j = neighbour(i, n);
          const double push = pair_force(i, j);
          f(j) -= push;
          own += push;
        }
        f(i) += own;
      });
  floatomic::contribute(force, sums);
  return download(force);
}

TEST(ReproducibleViewCalls, ForcesDoNotDependOnTheOrderOfANeighbourList) {
  const std::vector<double> forces = forces_with_lists_from(0);
  EXPECT_NEAR(forces[50], 0.042811728, 1e-9);
  EXPECT_TRUE(same_bits(forces_with_lists_from(3), forces));
}

KERNEL_TEST(ReproducibleViewCalls, ACellTakes2To42TermsAndThrowsPastWhatItHolds) {
  const auto target = upload<double>({0});
  auto sums = fa::create_scatter_view<fa::ScatterReproducible>(target);
  for (const int extra : {0, 1}) {
    sums.reset();
    Kokkos::parallel_for(
        4096, KOKKOS_LAMBDA(int) {
          fa::local_sum<double> own;
          own += 65535;
          for (int doubling = 0; doubling < 30 + extra; ++doubling) own += own;
          sums.access()(0) += own;
        });
    if (extra == 0) {
      fa::contribute(target, sums);
    } else {
      EXPECT_THROW(fa::contribute(target, sums), std::overflow_error);
    }
    EXPECT_EQ(download(target)[0], 65535 * 0x1p42);
  }
}

// Enough to make a word wrap many times.
KERNEL_TEST(ReproducibleViewCalls, OneCellTakesManyLargeTerms) {
  constexpr int calls = 1 << 15, each = 1 << 10;
  constexpr double fullest = 0x1.fffffffffffffp15;
  const auto target = upload<double>({0, 0});
  const auto sums = fa::create_scatter_view<fa::ScatterReproducible>(target);
  Kokkos::parallel_for(
      calls, KOKKOS_LAMBDA(int i) {
        const auto out = sums.access();
        for (int k = 0; k < each; ++k) out(i % 2) += i % 2 == 0 ? fullest : -fullest;
      });
  fa::contribute(target, sums);
  EXPECT_EQ(download(target), (std::vector<double>{fullest * 0x1p24, fullest * -0x1p24}));
}

// Rows of three cross the ends of the host's pages, and rows of 700 are longer than a page.
KERNEL_TEST(ReproducibleViewCalls, RowsOfAnyLengthReachTheirCells) {
  for (const int columns : {3, 700}) {
    const Kokkos::View<float***, Kokkos::LayoutRight> field("field", 20, 11,
                                                            static_cast<std::size_t>(columns));
    const auto sums = fa::create_scatter_view<fa::ScatterReproducible>(field);
    Kokkos::parallel_for(
        3 * 220, KOKKOS_LAMBDA(int call) {
          const auto out = sums.access();
          const int row = call % 220;
          for (int k = 0; k < columns; ++k)
            out(row / 11, row % 11, k) += static_cast<float>(row * columns + k);
        });
    fa::contribute(field, sums);
    const std::vector<float> found = download(field);
    for (std::size_t i = 0; i < found.size(); ++i) ASSERT_EQ(found[i], static_cast<float>(3 * i));
  }
}

KERNEL_TEST(ReproducibleViewCalls, AConvertedOneSharesItsCellsAndAStridedViewGetsThem) {
  using right = Kokkos::LayoutRight;
  constexpr int rows = 400;
  const fa::ScatterView<double* [3], right, space, fa::ScatterReproducible> fixed("sums", rows);
  const fa::ScatterView<double**, right, space, fa::ScatterReproducible> dynamic = fixed;
  Kokkos::parallel_for(
      3 * rows, KOKKOS_LAMBDA(int i) {
        fixed.access()(i / 3, i % 3) += i;
        dynamic.access()(i / 3, i % 3) += i;
      });
  const Kokkos::View<double**, Kokkos::LayoutLeft> wider("wider", rows + 1, 3);
  fa::contribute(Kokkos::subview(wider, std::make_pair(1, rows + 1), Kokkos::ALL), dynamic);
  const std::vector<double> packed = download(fixed.subview()), strided = download(wider);
  for (std::size_t i = 0; i < packed.size(); ++i) {
    ASSERT_EQ(packed[i], 2 * i);
    ASSERT_EQ(strided[i % 3 * (rows + 1) + i / 3 + 1], 2 * i);
  }
}

// Kokkos gives such a range blocks of three dimensions.
KERNEL_TEST(ReproducibleViewCalls, OneThatIsMadeAnewStartsBlankInACubeOfPoints) {
  const Kokkos::View<double*> planes("planes", 8);
  for (int step = 1; step <= 3; ++step) {
    const auto sums = fa::create_scatter_view<fa::ScatterReproducible>(planes);
    Kokkos::parallel_for(
        Kokkos::MDRangePolicy<Kokkos::Rank<3>>({0, 0, 0}, {8, 8, 8}, {4, 4, 4}),
        KOKKOS_LAMBDA(int /*i*/, int /*j*/, int k) { sums.access()(k) += step; });
    // The second leaves its terms behind.
    if (step != 2) fa::contribute(planes, sums);
    EXPECT_EQ(download(sums.subview()), std::vector<double>(8, 64 * step));
  }
  EXPECT_EQ(download(planes), std::vector<double>(8, 64 * 4));
}

// A host thread keeps to the bin of its last term, and has a plane for each of two windows. Other
// terms spill, and leave only a mark in its copy. Each step claims other windows.
KERNEL_TEST(ReproducibleViewCalls, FindLoneTermsOfAnyScaleInRowsOfAnyLength) {
  constexpr std::size_t cells = 420000, spacing = 997;
  for (const std::size_t columns : {3U, 70U, 6000U}) {
    const Kokkos::View<double**, Kokkos::LayoutRight> field("field", cells / columns, columns);
    auto sums = fa::create_scatter_view<fa::ScatterReproducible>(field);
    for (int step = 0; step < 3; ++step) {
      std::vector<double> expected(cells), all;
      for (std::size_t cell = 0; cell < cells; cell += spacing) {
        const int bin = (static_cast<int>(all.size()) / 3 + step) % 5;
        all.push_back(expected[cell] = std::ldexp(1.1, 54 * bin));
      }
      const auto terms = upload(all);
      Kokkos::deep_copy(field, 0);
      sums.reset();
      Kokkos::parallel_for(
          all.size(), KOKKOS_LAMBDA(std::size_t i) {
            sums.access()(i * spacing / columns, i * spacing % columns) += terms(i);
          });
      fa::contribute(field, sums);
      ASSERT_TRUE(download(field) == expected) << columns << " columns, step " << step;
    }
  }
}

KERNEL_TEST(ReproducibleViewCalls, SeveralArraysAndAReductionShareATeamKernel) {
  SKIP_UNLESS_TEAMS_REDUCE();
  using number = Kokkos::complex<double>;
  const Kokkos::View<number* [2], Kokkos::LayoutLeft> field("field", 3);
  const auto even = upload<double>({0}), odd = upload<double>({0});
  const auto field_sums = fa::create_scatter_view(fa::ScatterReproducible(), field);
  const reproducible_view<double> even_sums(even), odd_sums(odd), unused;
  fa::exact_sum<double> total;
  Kokkos::parallel_reduce(
      teams(10, Kokkos::AUTO),
      KOKKOS_LAMBDA(const team& member, fa::exact_sum<double>& sum) {
        const auto out = field_sums.access();
        static_cast<void>(unused.access());
        Kokkos::parallel_for(Kokkos::TeamThreadRange(member, 100), [&](int i) {
          out(i % 2, 1) += {0.1, i + 0.0};
          (i % 2 == 0 ? even_sums : odd_sums).access()(0) += i;
          sum += 0.1;
        });
      },
      fa::ReproducibleSum<double>(total));
  fa::contribute(field, field_sums);
  EXPECT_EQ(download(field), (std::vector<number>{0, 0, 0, {50, 24500}, {50, 25000}, 0}));
  EXPECT_EQ(download(even_sums.subview())[0], 24500);
  EXPECT_EQ(download(odd_sums.subview())[0], 25000);
  EXPECT_EQ(total.value(), 100);
}

}  // namespace kokkos_test
