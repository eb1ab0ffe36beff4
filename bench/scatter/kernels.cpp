// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Kernels beside those of applications/: a product with the user's matrices, and an argmin.

#include "matrix/generate.hpp"
#include "matrix/matrix_market.hpp"
#include "scatter/histogram.hpp"
#include "scatter/race.hpp"
#include "scatter/rows.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>

namespace bench {

// y += A^T x, with a thread for each entry, in the order of a row-major matrix.
template <class T, class Memory>
struct transposed_product {
  using data_type = T*;
  int count;
  input<const int*, Memory> row, column;
  input<const T*, Memory> value, x;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int i, const Out& y) const {
    y(column(i)) += value(i) * x(row(i));
  }
};

// A round of Boruvka's algorithm: the lightest edge that leaves each component.
struct lightest_edge {
  using best = floatomic::indexed<float, int>;
  using data_type = best*;
  int count;
  input<const int*, device_memory> from, to, component;
  input<const float*, device_memory> weight;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int edge, const Out& lightest) const {
    const int a = component(from(edge)), b = component(to(edge));
    if (a == b) return;
    lower(lightest(a), {weight(edge), edge});
    lower(lightest(b), {weight(edge), edge});
  }

  // ScatterView has only `update`.
  template <class Element>
  using has_min = decltype(&Element::min);
  template <class Element>
  static KOKKOS_FUNCTION void lower(Element cell, best x) {
    if constexpr (floatomic::detail::compiles<has_min, Element>) {
      cell.min(x);
    } else {
      cell.update(x);
    }
  }
};

namespace {

// Copies of the matrix along the diagonal fill the device.
template <class T>
auto make_product(const matrix::sparse_matrix& m) {
  std::vector<std::size_t> order(m.real.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return m.row[a] < m.row[b]; });
  const auto entries = static_cast<int>(order.size());
  const int tiles = std::max(1, scatter_count / std::max({entries, m.rows, m.columns, 1}));
  const int count = tiles * entries;
  const auto source = [&](int i) { return order[static_cast<std::size_t>(i % entries)]; };
  return sum_problem<transposed_product, T>(
      tiles * m.columns, count,
      tabulate(count, [&](int i) { return i / entries * m.rows + m.row[source(i)]; }),
      tabulate(count, [&](int i) { return i / entries * m.columns + m.column[source(i)]; }),
      tabulate(count,
               [&](int i) -> T {
                 if constexpr (std::is_same_v<T, double>) {
                   return m.real[source(i)];
                 } else {
                   return {m.real[source(i)], m.imaginary[source(i)]};
                 }
               }),
      tabulate(tiles * m.rows, [](int i) { return T(uniform(i)); }));
}

void add_product(const std::string& name, const matrix::sparse_matrix& m) {
  const std::string column = "kernels/A^T x, " + name;
  if (m.is_complex) {
    add_race(column, make_product<Kokkos::complex<double>>, m);
  } else {
    add_race(column, make_product<double>, m);
  }
}

auto make_skewed_histogram(int bins) {
  return make_histogram(bins, scatter_count, by_zipf(bins), random_weight);
}

// Eight random edges from each vertex, in the order of a CSR graph.
problem<lightest_edge> make_lightest_edge(int components) {
  using best = lightest_edge::best;
  constexpr int edges = scatter_count, vertices = edges / 8;
  const auto from = tabulate(edges, [](int e) { return e / 8; });
  const auto to = tabulate(edges, [](int e) { return random_below(vertices, ~e); });
  const auto component = tabulate(vertices, at_random(components));
  const auto weight = tabulate(edges, [](int e) { return static_cast<float>(uniform(e)); });
  std::vector<best> expected(static_cast<std::size_t>(components), floatomic::min_identity<best>());
  for (int e = 0; e < edges; ++e) {
    const int ends[] = {component(from(e)), component(to(e))};
    for (const int end : ends) {
      best& cell = expected[static_cast<std::size_t>(end)];
      if (ends[0] != ends[1] && weight(e) < cell.value) cell = {weight(e), e};
    }
  }
  return {{edges, upload(from), upload(to), upload(component), upload(weight)},
          2.0 * edges,
          problem<lightest_edge>::view_type("lightest", expected.size()),
          expected,
          {}};
}

}  // namespace

void add_other_kernels(const std::vector<std::string>& matrix_paths) {
  for (const std::string& path : matrix_paths) {
    add_product(std::filesystem::path(path).stem().string(), matrix::read_matrix_market(path));
  }
  if (matrix_paths.empty()) add_product("generated", matrix::generate_matrix(2000, 32));
  add_race("kernels/skewed histogram, 1K bins", make_skewed_histogram, 1 << 10);
  add_race("kernels/skewed histogram, 64K bins", make_skewed_histogram, 1 << 16);
  add_race("kernels/lightest edge, 1K components", make_lightest_edge, 1 << 10);
  add_race("kernels/lightest edge, 256K components", make_lightest_edge, 1 << 18);
}

}  // namespace bench
