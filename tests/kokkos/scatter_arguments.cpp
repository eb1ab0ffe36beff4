// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Several targets and reducers in one parallel_scatter, and targets of every rank and kind.

#include "kokkos/support.hpp"

#include <Kokkos_DynRankView.hpp>
#include <Kokkos_OffsetView.hpp>

namespace kokkos_test {

using fa::scatter_method;
using Forces = fa::ScatterSum<double* [3]>;
using Peaks = fa::ScatterMax<float*>;
using Exact = fa::ScatterReproducibleSum<double*>;

// As applications write for parallel_reduce: no identity, only a constructor and +=.
struct energies {
  double kinetic = 0, potential = 0;

  KOKKOS_FUNCTION void operator+=(const energies& other) {
    kinetic += other.kinetic, potential += other.potential;
  }
};

constexpr int points = 6000;

// Visits each of the points once, under every kind of policy.
struct several {
  struct tagged {};

  KOKKOS_FUNCTION void operator()(int i, const Forces::accessor& force, const Peaks::accessor& peak,
                                  energies& energy, int& highest) const {
    force(i % 2, 0) += 1, force(i % 2, 2) -= 2;
    peak(i % 3).max(static_cast<float>(i));
    energy += {1, 2};
    if (i > highest) highest = i;
  }
  template <class... Rest>
  KOKKOS_FUNCTION void operator()(tagged, int i, int j, Rest&... rest) const {
    (*this)(i * 100 + j, rest...);
  }
  template <class... Rest>
  KOKKOS_FUNCTION void operator()(const team& member, Rest&... rest) const {
    for (int j = member.team_rank(); j < 100; j += member.team_size())
      (*this)(member.league_rank() * 100 + j, rest...);
  }
};

template <class Execution>
void expect_all_results(const Execution& execution) {
  for (const scatter_method method : {scatter_method::automatic, scatter_method::atomics}) {
    const Kokkos::View<double* [3], Kokkos::LayoutRight> force("force", 2);
    const Kokkos::View<float*> peak("peak", 3);
    energies energy;
    int highest = 0;
    fa::parallel_scatter("several", execution, several{}, Forces(force), Peaks(peak, {method}),
                         energy, Kokkos::Max<int>(highest));
    EXPECT_EQ(download(force), (std::vector<double>{3000, 0, -6000, 3000, 0, -6000}));
    EXPECT_EQ(download(peak), (std::vector<float>{5997, 5998, 5999}));
    EXPECT_EQ(energy.potential, 2 * points);
    EXPECT_EQ(highest, points - 1);
  }
}

TEST(SeveralTargets, AndReducersUnderEveryKindOfPolicy) {
  expect_all_results(points);
  expect_all_results(Kokkos::MDRangePolicy<Kokkos::Rank<2>, several::tagged>({0, 0}, {60, 100}));
  SKIP_UNLESS_TEAMS_REDUCE();
  expect_all_results(teams(60, Kokkos::AUTO));
}

KERNEL_TEST(SeveralTargets, EachHasItsOwnMethodAndTheFirstIsReturned) {
  const Kokkos::View<double* [3], Kokkos::LayoutRight> a("a", 1), b("b", 1);
  const auto scatter = [&](scatter_method first, scatter_method second) {
    return fa::parallel_scatter(
        points,
        KOKKOS_LAMBDA(int, const Forces::accessor& x, const Forces::accessor& y) {
          x(0, 0) += 1, y(0, 1) += 2;
        },
        Forces(a, {first}), Forces(b, {second}));
  };
  constexpr auto copies = scatter_method::private_copies, atomics = scatter_method::atomics;
  EXPECT_EQ(scatter(copies, atomics), copies);
  EXPECT_EQ(scatter(atomics, copies), atomics);
  EXPECT_EQ(scatter(copies, copies), copies);
  EXPECT_EQ(download(a), (std::vector<double>{3 * points, 0, 0}));
  EXPECT_EQ(download(b), (std::vector<double>{0, 6 * points, 0}));
}

KERNEL_TEST(SeveralTargets, OneTargetMayBeGivenTwiceAndAViewMayTakeTheSum) {
  const Kokkos::View<double* [3], Kokkos::LayoutRight> cells("cells", 1);
  const Kokkos::View<double> total("total");
  const Forces target(cells, {scatter_method::private_copies});
  fa::parallel_scatter(
      points,
      KOKKOS_LAMBDA(int, const Forces::accessor& x, const Forces::accessor& y, double& sum) {
        x(0, 0) += 1, y(0, 0) += 2, sum += 4;
      },
      target, target, total);
  EXPECT_EQ(download(cells)[0], 3 * points);
  EXPECT_EQ(download(total)[0], 4 * points);
}

struct with_exact_sums {
  Kokkos::View<int> calls{"calls"};
  double bounded_term = 1;

  template <class... Sum>
  KOKKOS_FUNCTION void operator()(int, const Forces::accessor& force, const Exact::accessor& first,
                                  const Exact::accessor& second, Sum&... sum) const {
    Kokkos::atomic_fetch_add(&calls(), 1);
    force(0, 1) += 1, first(0) += 0.5, second(0) += bounded_term;
    ((sum += 1), ...);
  }
};

TEST(SeveralTargets, ReproducibleOnesShareOneCallOfTheFunctor) {
  const Kokkos::View<double* [3], Kokkos::LayoutRight> force("force", 1);
  const auto first = upload<double>({0}), second = upload<double>({0});
  const with_exact_sums body;
  double sum = 0;
  fa::parallel_scatter(points, body, Forces(force), Exact(first), Exact(second, 1.0),
                       fa::Sum<double>(sum));
  EXPECT_EQ(download(body.calls)[0], points);
  fa::parallel_scatter(points, body, Forces(force), Exact(first), Exact(second, 1.0));
  EXPECT_EQ(download(body.calls)[0], 2 * points);
  fa::parallel_scatter(points, body, Forces(force), Exact(first, 1.0), Exact(second, 1.0));
  EXPECT_EQ(download(body.calls)[0], 3 * points);
  EXPECT_EQ(sum, points);
  EXPECT_EQ(download(force)[1], 3 * points);
  EXPECT_EQ(download(first)[0], 1.5 * points);
  EXPECT_EQ(download(second)[0], 3 * points);
}

TEST(SeveralTargets, AnErrorInOneReproducibleSumLeavesThemAllAlone) {
  const Kokkos::View<double* [3], Kokkos::LayoutRight> force("force", 1);
  const auto first = upload<double>({7}), second = upload<double>({8});
  with_exact_sums body;
  body.bounded_term = 2;
  EXPECT_THROW(fa::parallel_scatter(points, body, Forces(force), Exact(first), Exact(second, 1.0)),
               std::overflow_error);
  EXPECT_EQ(download(first)[0], 7);
  EXPECT_EQ(download(second)[0], 8);
  EXPECT_EQ(download(force)[1], points);
}

template <class Target, class Dimensions>
struct at_indices;
template <class Target, std::size_t... Dimension>
struct at_indices<Target, std::index_sequence<Dimension...>> {
  Kokkos::Array<int, sizeof...(Dimension) + 1> at;

  KOKKOS_FUNCTION void operator()(int, const typename Target::accessor& out) const {
    out(at[Dimension]...) += 1;
  }
};

template <class Target, class... Indices>
void add_ones_at(const Target& target, Indices... indices) {
  const Kokkos::Array<int, sizeof...(Indices) + 1> at{{indices...}};
  fa::parallel_scatter(points, at_indices<Target, std::index_sequence_for<Indices...>>{at}, target);
}

constexpr scatter_method shared_methods[] = {scatter_method::atomics, scatter_method::private_pages,
                                             scatter_method::private_copies};

TEST(TargetKinds, HaveAnyRank) {
  for (const scatter_method method : shared_methods) {
    const Kokkos::View<double> scalar("scalar");
    add_ones_at(fa::ScatterSum<double>(scalar, {method}));
    EXPECT_EQ(download(scalar)[0], points);

    const Kokkos::View<double********, Kokkos::LayoutLeft> large("large", 2, 1, 2, 1, 2, 1, 2, 3);
    add_ones_at(fa::ScatterSum<double********>(large, {method}), 1, 0, 0, 0, 1, 0, 0, 2);
    std::vector<double> expected(48);
    expected[1 + 4 + 2 * 16] = points;
    EXPECT_EQ(download(large), expected);
  }
}

TEST(TargetKinds, IncludeADynRankViewOfTheirRank) {
  const Kokkos::View<double**, Kokkos::LayoutRight> view("view", 2, 2);
  const Kokkos::DynRankView<double, Kokkos::LayoutRight> dynamic(view);
  add_ones_at(fa::ScatterSum<double**>(dynamic), 1, 0);
  EXPECT_EQ(download(view), (std::vector<double>{0, 0, points, 0}));
  EXPECT_THROW(fa::ScatterSum<double*>{dynamic}, std::invalid_argument);
}

TEST(TargetKinds, IncludeAnOffsetViewWithItsOwnIndices) {
  const Kokkos::View<double**, Kokkos::LayoutRight> view("view", 2, 3);
  const Kokkos::Experimental::OffsetView<double**, Kokkos::LayoutRight> shifted(view, {-700, 900});
  for (const scatter_method method : shared_methods) {
    add_ones_at(fa::ScatterSum<double**>(shifted, {method}), -699, 900);
  }
  add_ones_at(fa::ScatterReproducibleSum<double**>(shifted), -700, 902);
  EXPECT_EQ(download(view), (std::vector<double>{0, 0, points, 3 * points, 0, 0}));
}

}  // namespace kokkos_test
