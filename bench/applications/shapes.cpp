// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Targets and inputs whose shape could cost a scatter far more than its updates do.

#include "applications/applications.hpp"
#include "scatter/race.hpp"

namespace bench {

// Update i adds to cell `i * step` of the grid, counted in row-major order.
template <class Memory>
struct evenly_spaced {
  using data_type = double***;
  int count, step, rows, columns;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int i, const Out& grid) const {
    const int cell = i * step, row = cell / columns;
    grid(row / rows, row % rows, cell % columns) += 1;
  }
};

// The face of a cube at which the middle index is 0.
template <class Memory>
struct one_face {
  using data_type = double***;
  int count, side;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int i, const Out& grid) const {
    grid(i / side, 0, i % side) += 1;
  }
};

// A subview would count references to its View, if Kokkos did not see the functor being copied.
template <class Memory>
struct through_subviews {
  using data_type = double*;
  static constexpr int bins = 1024;
  int count;
  input<const double* [2], Memory> pairs;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int i, const Out& sums) const {
    const auto pair = Kokkos::subview(pairs, i, Kokkos::ALL);
    sums(i % bins) += pair(0) * pair(1);
  }
};

namespace {

auto make_evenly_spaced(int planes, int rows, int columns, int count) {
  return sum_problem<evenly_spaced>({planes, rows, columns}, count, planes * rows * columns / count,
                                    rows, columns);
}

auto make_one_face(int side) {
  return sum_problem<one_face>({side, side, side}, side * side, side);
}

auto make_subviews(int count) {
  const auto pairs = uninitialised<double* [2]>(count);
  on_host_threads(count, [&](int i) { pairs(i, 0) = uniform(i), pairs(i, 1) = uniform(i, 1); });
  return sum_problem<through_subviews>(through_subviews<host_memory>::bins, count, pairs);
}

}  // namespace

void sweep_shapes(scale size) {
  const int line = size.of(8000000);
  add_race("sweep/one long row", make_evenly_spaced, 1, 1, line, line);
  add_race("sweep/one long column", make_evenly_spaced, line, 1, 1, line);
  add_race("sweep/few updates of long rows", make_evenly_spaced, 3, 3, size.of(1000000),
           size.of(40000));
  add_race("sweep/one face of a cube", make_one_face, size.of_side(256));
  add_race("sweep/inputs through subviews", make_subviews, size.of(1 << 22));
}

}  // namespace bench
