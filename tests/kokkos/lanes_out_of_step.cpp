// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// A min or max of a large target may nap or retry. The other lanes of its warp go on meanwhile, and
// so parts of a warp reach the later updates at different times. Those must neither hang nor be
// lost.

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <algorithm>
#include <random>

namespace kokkos_test {

using fa::scatter_method;
using lightest = fa::indexed<float, int>;

struct edge {
  int from, to;
  float weight;
};

// Calls `visit(vertex, weight, number, outputs...)` for the ends of a few edges, except of loops.
template <class Visit>
struct visit_ends {
  const edge* edges;
  int points, edges_per_point;

  template <class... Outputs>
  KOKKOS_FUNCTION void operator()(int point, const Outputs&... outputs) const {
    for (int i = point; i < points * edges_per_point; i += points) {
      const edge own = edges[i];
      if (own.from == own.to) continue;
      Visit::at(own.from, own.weight, i, outputs...);
      Visit::at(own.to, own.weight, i, outputs...);
    }
  }
};

struct argmin {
  template <class Lightest>
  static KOKKOS_FUNCTION void at(int vertex, float weight, int i, const Lightest& best) {
    best(vertex).update(lightest{weight, i});
  }
};

struct argmin_and_row {
  template <class Lightest, class Rows>
  static KOKKOS_FUNCTION void at(int vertex, float weight, int i, const Lightest& best,
                                 const Rows& rows) {
    best(vertex).update(lightest{weight, i});
    for (int column = 0; column < 3; ++column) rows(vertex, column) += weight;
  }
};

struct max_and_sum {
  template <class Heaviest, class Totals>
  static KOKKOS_FUNCTION void at(int vertex, float weight, int /*i*/, const Heaviest& heaviest,
                                 const Totals& totals) {
    heaviest(vertex).update(weight);
    totals(vertex) += weight;
  }
};

// A warp's edges leave from a few vertices, and end anywhere. The weights' sums are exact.
class graph {
 public:
  std::vector<lightest> best;
  std::vector<float> heaviest;
  std::vector<double> totals;

  explicit graph(std::size_t vertices)
      : best(vertices, fa::min_identity<lightest>()),
        heaviest(vertices, fa::max_identity<float>()),
        totals(vertices) {
    std::mt19937 random(static_cast<unsigned>(vertices));
    const auto below = [&](std::size_t limit) { return static_cast<int>(random() % limit); };
    std::vector<edge> edges;
    for (int i = 0, from = 0; i < edge_count; ++i) {
      if (below(8) == 0) from = below(vertices);
      const edge own{from, below(vertices), static_cast<float>(below(1 << 20) - (1 << 19))};
      edges.push_back(own);
      if (own.from == own.to) continue;
      for (const int end : {own.from, own.to}) {
        const auto at = static_cast<std::size_t>(end);
        if (own.weight < best[at].value) best[at] = {own.weight, i};
        heaviest[at] = std::max(heaviest[at], own.weight);
        totals[at] += own.weight;
      }
    }
    edges_ = upload(edges);
  }

  template <class T>
  Kokkos::View<T*> filled_with(T value) const {
    return upload(std::vector<T>(totals.size(), value));
  }

  // Runs `launch(points, kernel)` with and without a loop in the kernel.
  template <class Visit, class Launch>
  void solve(Launch launch) const {
    for (const int edges_per_point : {1, 8}) {
      const int points = edge_count / edges_per_point;
      launch(points, visit_ends<Visit>{edges_.data(), points, edges_per_point});
    }
  }

  template <class Rows>
  testing::AssertionResult has_totals_in(const Rows& rows) const {
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), rows);
    std::vector<double> found, expected;
    for (std::size_t row = 0; row < totals.size(); ++row) {
      found.insert(found.end(), {host(row, 0), host(row, 1), host(row, 2)});
      expected.insert(expected.end(), 3, totals[row]);
    }
    return same_bits(found, expected);
  }

 private:
  static constexpr int edge_count = on_host ? 4000 : 1 << 23;
  Kokkos::View<edge*> edges_;
};

class LanesOutOfStep : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(Vertices, LanesOutOfStep, testing::Values(5000, 1 << 18));

constexpr scatter_method methods[] = {scatter_method::atomics, scatter_method::private_pages};

TEST_P(LanesOutOfStep, AnArgmin) {
  const graph g(GetParam());
  for (const scatter_method method : methods) {
    g.solve<argmin>([&](int points, const auto& kernel) {
      const auto best = g.filled_with(fa::min_identity<lightest>());
      fa::parallel_scatter(points, kernel, fa::ScatterMin<lightest*>(best, {method}));
      EXPECT_TRUE(same_bits(download(best), g.best));
    });
  }
}

TEST_P(LanesOutOfStep, AMaxAndASum) {
  const graph g(GetParam());
  for (const scatter_method method : methods) {
    g.solve<max_and_sum>([&](int points, const auto& kernel) {
      const auto heaviest = g.filled_with(fa::max_identity<float>());
      const auto totals = g.filled_with(0.0);
      fa::parallel_scatter(points, kernel, fa::ScatterMax<float*>(heaviest, {method}),
                           fa::ScatterSum<double*>(totals, {method}));
      EXPECT_TRUE(same_bits(download(heaviest), g.heaviest));
      EXPECT_TRUE(same_bits(download(totals), g.totals));
    });
  }
}

template <class Layout>
void expect_rows_beside_an_argmin(const graph& g, scatter_method method) {
  g.solve<argmin_and_row>([&](int points, const auto& kernel) {
    const auto best = g.filled_with(fa::min_identity<lightest>());
    const Kokkos::View<double* [3], Layout> rows("rows", best.size());
    fa::parallel_scatter(points, kernel, fa::ScatterMin<lightest*>(best, {method}),
                         fa::ScatterSum<double* [3]>(rows, {method}));
    EXPECT_TRUE(same_bits(download(best), g.best));
    EXPECT_TRUE(g.has_totals_in(rows));
  });
}

TEST_P(LanesOutOfStep, AnArgminAndARow) {
  const graph g(GetParam());
  for (const scatter_method method : methods) {
    expect_rows_beside_an_argmin<Kokkos::LayoutRight>(g, method);
    expect_rows_beside_an_argmin<Kokkos::LayoutLeft>(g, method);
  }
}

template <class Kernel, class First, class Second>
struct with_access {
  Kernel kernel;
  First first;
  Second second;
  KOKKOS_FUNCTION void operator()(int point) const {
    kernel(point, first.access(), second.access());
  }
};

template <class Sum>
void expect_scatter_views_to_solve(const graph& g) {
  g.solve<argmin_and_row>([&](int points, auto kernel) {
    auto best = g.filled_with(fa::min_identity<lightest>());
    Kokkos::View<double* [3], Kokkos::LayoutRight> rows("rows", best.size());
    auto minima = fa::create_scatter_view<Kokkos::Experimental::ScatterMin>(best);
    auto sums = fa::create_scatter_view<Sum>(rows);
    Kokkos::parallel_for(
        static_cast<std::size_t>(points),
        with_access<decltype(kernel), decltype(minima), decltype(sums)>{kernel, minima, sums});
    fa::contribute(best, minima);
    fa::contribute(rows, sums);
    EXPECT_TRUE(same_bits(download(best), g.best));
    EXPECT_TRUE(g.has_totals_in(rows));
  });
}

TEST_P(LanesOutOfStep, AnArgminAndARowInScatterViews) {
  const graph g(GetParam());
  expect_scatter_views_to_solve<Kokkos::Experimental::ScatterSum>(g);
  expect_scatter_views_to_solve<fa::ScatterReproducible>(g);
}

}  // namespace kokkos_test
