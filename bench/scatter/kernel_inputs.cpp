// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Inputs and serial results for the application kernels.

// The serial runs instantiate the kernels with an output that only the host has.
#if defined(__NVCC__)
#pragma nv_diag_suppress 20011, 20014
#endif

#include "matrix/generate.hpp"
#include "matrix/matrix_market.hpp"
#include "scatter/histogram.hpp"
#include "scatter/kernels.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <random>

namespace bench {
namespace {

using host = Kokkos::HostSpace;

template <class T>
Kokkos::View<const T*, host> view_of(const std::vector<T>& values) {
  return Kokkos::View<const T*, host>(values.data(), values.size());
}

// Stands for the target in a serial run. Only the addresses of the target's cells are used.
template <class View>
struct serial_output {
  using T = typename View::value_type;
  const View& target;
  serial_sums<T>& sums;

  struct element {
    serial_sums<T>& sums;
    std::size_t cell;
    void operator+=(T x) const { sums.add(cell, x); }
    void operator-=(T x) const { sums.add(cell, -x); }
  };

  template <class... Indices>
  element operator()(Indices... indices) const {
    std::size_t cell = 0;
    unsigned d = 0;
    ((cell += static_cast<std::size_t>(indices) * target.stride(d++)), ...);
    return {sums, cell};
  }
};

template <class Kernel, class HostKernel, class View>
problem<Kernel> with_serial_sums(const Kernel& kernel, const HostKernel& on_host,
                                 const View& target) {
  serial_sums<typename View::value_type> sums(target.span());
  for (int i = 0; i < on_host.count; ++i) on_host(i, serial_output<View>{target, sums});
  return sums.for_kernel(kernel, target);
}

// Copies of the matrix along the diagonal fill the device.
template <class T>
auto make_product(const matrix::sparse_matrix& m) {
  std::vector<std::size_t> order(m.real.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return m.row[a] < m.row[b]; });
  const std::size_t size =
      std::max({order.size(), std::size_t(m.rows), std::size_t(m.columns), std::size_t{1}});
  const int tiles = std::max(1, static_cast<int>(scatter_count / size));
  std::vector<int> row, column;
  std::vector<T> value, x(static_cast<std::size_t>(tiles * m.rows));
  for (int tile = 0; tile < tiles; ++tile) {
    for (const std::size_t i : order) {
      row.push_back(tile * m.rows + m.row[i]);
      column.push_back(tile * m.columns + m.column[i]);
      if constexpr (std::is_same_v<T, double>) {
        value.push_back(m.real[i]);
      } else {
        value.emplace_back(m.real[i], m.imaginary[i]);
      }
    }
  }
  for (unsigned i = 0; i < x.size(); ++i) x[i] = uniform(i);
  const auto count = static_cast<int>(value.size());
  return with_serial_sums(
      transposed_product<T>{count, upload(row), upload(column), upload(value), upload(x)},
      transposed_product<T, host>{count, view_of(row), view_of(column), view_of(value), view_of(x)},
      Kokkos::View<T*>("y", static_cast<std::size_t>(tiles * m.columns)));
}

void add_product(const std::string& name, const std::shared_ptr<const matrix::sparse_matrix>& m) {
  const std::string column = "kernels/A^T x, " + name;
  if (m->is_complex) {
    add_race(column, [m] { return make_product<Kokkos::complex<double>>(*m); });
  } else {
    add_race(column, [m] { return make_product<double>(*m); });
  }
}

// 32 particles to a cell.
auto make_deposit(bool is_sorted) {
  constexpr unsigned side = on_gpu ? 64 : 32;
  std::vector<point> particles(std::size_t{32} * side * side * side);
  for (unsigned p = 0; p < particles.size(); ++p) {
    const unsigned cell = p / 32, i = cell % side, j = cell / side % side, k = cell / side / side;
    particles[p] = {i + uniform(3 * p), j + uniform(3 * p + 1), k + uniform(3 * p + 2)};
  }
  if (!is_sorted) std::shuffle(particles.begin(), particles.end(), std::mt19937(1));
  const auto count = static_cast<int>(particles.size());
  return with_serial_sums(deposit<>{count, upload(particles)},
                          deposit<host>{count, view_of(particles)},
                          Kokkos::View<double***>("grid", side + 1, side + 1, side + 1));
}

// A shaken cubic lattice at a liquid's density, listed out to a skin beyond the cut-off.
auto make_lennard_jones() {
  constexpr int side = on_gpu ? 80 : 40, count = side * side * side, most = 62;
  std::vector<point> atoms(count);
  for (unsigned a = 0; a < atoms.size(); ++a) {
    const auto along = [&](unsigned site, unsigned d) {
      return 1.06 * (site % side + 0.3 * uniform(3 * a + d));
    };
    atoms[a] = {along(a, 0), along(a / side, 1), along(a / side / side, 2)};
  }
  const Kokkos::View<int**> neighbours("neighbours", count, most);
  const auto list = Kokkos::create_mirror_view(neighbours);
  Kokkos::deep_copy(list, -1);
  for (int a = 0; a < count; ++a) {
    int listed = 0;
    for (int offset = most + 1; offset < 125; ++offset) {
      const int b =
          a + offset % 5 - 2 + (offset / 5 % 5 - 2) * side + (offset / 25 - 2) * side * side;
      if (b >= count) continue;
      const point p = atoms[static_cast<std::size_t>(a)], q = atoms[static_cast<std::size_t>(b)];
      const point d{p.x - q.x, p.y - q.y, p.z - q.z};
      if (d.x * d.x + d.y * d.y + d.z * d.z < 2.8 * 2.8) list(a, listed++) = b;
    }
  }
  Kokkos::deep_copy(neighbours, list);
  auto forces = with_serial_sums(lennard_jones<>{count, upload(atoms), neighbours},
                                 lennard_jones<host>{count, view_of(atoms), list},
                                 Kokkos::View<double* [3]>("forces", count));
  // The terms themselves differ where one processor fuses a multiply and an add.
  for (double& tolerance : forces.tolerance) tolerance += 1e-9;
  return forces;
}

// Bin k gets a share near 1/k, as in Zipf's law.
auto make_skewed_histogram(int bins) {
  return make_histogram<double>(
      bins, scatter_count,
      [=](unsigned i) { return static_cast<int>(std::exp(uniform(i) * std::log(bins + 1))) - 1; },
      [](unsigned i) { return uniform(~i); });
}

// Eight random edges from each vertex, in the order of a CSR graph.
auto make_lightest_edge(int components) {
  using best = lightest_edge<>::best;
  constexpr unsigned vertices = scatter_count / 8;
  std::vector<int> from(scatter_count), to(scatter_count), component(vertices);
  std::vector<float> weight(scatter_count);
  std::vector<best> expected(static_cast<std::size_t>(components), floatomic::min_identity<best>());
  for (unsigned v = 0; v < vertices; ++v) component[v] = at_random(components)(v);
  for (unsigned e = 0; e < from.size(); ++e) {
    from[e] = static_cast<int>(e / 8), to[e] = at_random(vertices)(~e);
    weight[e] = static_cast<float>(uniform(e + 0x80000000U));
    const int ends[] = {component[e / 8], component[static_cast<std::size_t>(to[e])]};
    for (const int end : ends) {
      best& cell = expected[static_cast<std::size_t>(end)];
      if (ends[0] != ends[1] && weight[e] < cell.value) cell = {weight[e], static_cast<int>(e)};
    }
  }
  return problem<lightest_edge<>>{
      {scatter_count, upload(from), upload(to), upload(component), upload(weight)},
      2.0 * scatter_count,
      Kokkos::View<best*>("lightest", expected.size()),
      expected,
      {}};
}

}  // namespace

void add_real_kernels(const std::vector<std::string>& matrix_paths) {
  using shared = matrix::sparse_matrix;
  for (const std::string& path : matrix_paths) {
    add_product(std::filesystem::path(path).stem().string(),
                std::make_shared<shared>(matrix::read_matrix_market(path)));
  }
  if (matrix_paths.empty())
    add_product("generated", std::make_shared<shared>(matrix::generate_matrix(2000, 32)));
  add_race("kernels/deposit, sorted", [] { return make_deposit(true); });
  add_race("kernels/deposit, shuffled", [] { return make_deposit(false); });
  add_race("kernels/Lennard-Jones", make_lennard_jones);
  add_race("kernels/skewed histogram, 1K bins", [] { return make_skewed_histogram(1 << 10); });
  add_race("kernels/skewed histogram, 64K bins", [] { return make_skewed_histogram(1 << 16); });
  add_race("kernels/lightest edge, 1K components", [] { return make_lightest_edge(1 << 10); });
  add_race("kernels/lightest edge, 256K components", [] { return make_lightest_edge(1 << 18); });
}

}  // namespace bench
