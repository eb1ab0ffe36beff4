// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Particle-in-cell deposition on a cubic grid, whose nodes are numbered in row-major order.
// Positions are in units of a cell.

#include "applications/applications.hpp"
#include "applications/reproducible.hpp"

#include <sstream>

namespace bench {

// Cloud-in-cell: each particle shares its charge among the 8 nodes around it.
template <class Memory>
struct charge {
  using data_type = double*;
  int count, nodes_a_side;
  input<const vector3*, Memory> position;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int p, const Out& density) const {
    const vector3 x = position(p);
    int first = 0;
    double share[3][2];
    for (int d = 0; d < 3; ++d) {
      const auto below = static_cast<int>(x.at[d]);
      first = first * nodes_a_side + below;
      share[d][1] = x.at[d] - below;
      share[d][0] = 1 - share[d][1];
    }
    for (int i = 0; i < 2; ++i) {
      for (int j = 0; j < 2; ++j) {
        for (int k = 0; k < 2; ++k) {
          density(first + (i * nodes_a_side + j) * nodes_a_side + k) +=
              share[0][i] * share[1][j] * share[2][k];
        }
      }
    }
  }
};

// A quadratic spline shares each particle's velocity among 27 nodes. These lie at the centres of
// its cell and the neighbouring ones, so the grid has one more layer on every face.
template <class Layout, class Memory>
struct current {
  using layout = Layout;
  using data_type = double* [3];
  int count, nodes_a_side;
  input<const vector3*, Memory> position, velocity;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int p, const Out& density) const {
    const vector3 x = position(p), v = velocity(p);
    int first = 0;
    double share[3][3];
    for (int d = 0; d < 3; ++d) {
      const auto cell = static_cast<int>(x.at[d]);
      first = first * nodes_a_side + cell;
      quadratic_spline(x.at[d] - cell, share[d]);
    }
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        for (int k = 0; k < 3; ++k) {
          const int node = first + (i * nodes_a_side + j) * nodes_a_side + k;
          const double weight = share[0][i] * share[1][j] * share[2][k];
          density(node, 0) += weight * v.at[0];
          density(node, 1) += weight * v.at[1];
          density(node, 2) += weight * v.at[2];
        }
      }
    }
  }
};

namespace {

// Sorted by cell, with the last axis fastest, and then drifted.
auto make_positions(int side, int per_cell, double drift) {
  return tabulate(side * side * side * per_cell, [=](int p) {
    vector3 x{};
    for (int d = 2, cell = p / per_cell; d >= 0; --d, cell /= side)
      x.at[d] = drifted(cell % side, side, drift, p, d);
    return x;
  });
}

auto make_charge(int side, int per_cell, double drift) {
  const int nodes = side + 1;
  const auto position = make_positions(side, per_cell, drift);
  return sum_problem<charge>(nodes * nodes * nodes, position.extent_int(0), nodes, position);
}

template <class Layout>
auto make_current(int side, int per_cell, double drift) {
  const int nodes = side + 2;
  const auto position = make_positions(side, per_cell, drift);
  const int count = position.extent_int(0);
  const auto velocity = tabulate(count, [](int p) {
    return vector3{{uniform(p, 6) - 0.5, uniform(p, 7) - 0.5, uniform(p, 8) - 0.5}};
  });
  return sum_problem<current, Layout>(nodes * nodes * nodes, count, nodes, position, velocity);
}

}  // namespace

void add_depositions(scale size) {
  const int side = size.of_side(64);
  add_application("charge, sorted", make_charge, side, 32, 0.0);
  add_application("charge, 0.3", make_charge, side, 32, 0.3);
  add_application("charge, 1.5", make_charge, side, 32, 1.5);
  add_application("current, sorted", make_current<Kokkos::LayoutRight>, side, 16, 0.0);
  add_application("current, 1.5", make_current<Kokkos::LayoutRight>, side, 16, 1.5);
}

// The grid shrinks as its cells fill, so that the particles stay as many.
void sweep_depositions(scale size) {
  const auto side_for = [size](int particles, int per_cell) {
    return static_cast<int>(std::ceil(std::cbrt(size.of(particles / per_cell))));
  };
  for (const int per_cell : {1, 6, 100}) {
    for (const double drift : {0.0, 0.5, 6.0}) {
      std::ostringstream input;
      input << per_cell << " a cell, drift " << drift;
      add_race("sweep/charge, " + input.str(), make_charge, side_for(1 << 22, per_cell), per_cell,
               drift);
      const int side = side_for(1 << 19, per_cell);
      add_race("sweep/current, " + input.str(), make_current<Kokkos::LayoutRight>, side, per_cell,
               drift);
      add_race("sweep/current, LayoutLeft, " + input.str(), make_current<Kokkos::LayoutLeft>, side,
               per_cell, drift);
    }
  }
}

}  // namespace bench
