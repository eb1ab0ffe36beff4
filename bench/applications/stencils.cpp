// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Particles that add to the nodes around them, in a View with an index for each axis of the grid.
// Positions are in units of a cell.

#include "applications/applications.hpp"
#include "applications/reproducible.hpp"

#include <optional>

namespace bench {

template <class Memory>
using triples = input<const double* [3], Memory>;

// Cloud-in-cell.
template <class Memory>
struct charge_3d {
  using layout = default_layout;
  using data_type = double***;
  int count;
  triples<Memory> position;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int p, const Out& density) const {
    int cell[3];
    double share[3][2];
    for (int d = 0; d < 3; ++d) {
      cell[d] = static_cast<int>(position(p, d));
      share[d][1] = position(p, d) - cell[d];
      share[d][0] = 1 - share[d][1];
    }
    for (int i = 0; i < 2; ++i) {
      for (int j = 0; j < 2; ++j) {
        for (int k = 0; k < 2; ++k)
          density(cell[0] + i, cell[1] + j, cell[2] + k) += share[0][i] * share[1][j] * share[2][k];
      }
    }
  }
};

// Each team deposits a batch of particles.
template <class Memory>
struct charge_by_teams {
  using layout = default_layout;
  using data_type = double***;
  static constexpr int batch = 1024;
  int count;
  triples<Memory> position;

  teams policy() const { return {(count + batch - 1) / batch, Kokkos::AUTO}; }

  template <class Out>
  KOKKOS_FUNCTION void operator()(const teams::member_type& team, const Out& density) const {
    const int first = team.league_rank() * batch;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, Kokkos::min(first + batch, count)),
                         [&](int p) { (*this)(p, density); });
  }

  template <class Out>
  KOKKOS_FUNCTION void operator()(int p, const Out& density) const {
    charge_3d<Memory>{count, position}(p, density);
  }
};

// The momentum of a material point, shared by a quadratic spline.
template <class Memory>
struct material_points {
  using layout = default_layout;
  using data_type = double****;
  int count;
  triples<Memory> position, velocity;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int p, const Out& momentum) const {
    int cell[3];
    double share[3][3], own[3];
    for (int d = 0; d < 3; ++d) {
      cell[d] = static_cast<int>(position(p, d));
      quadratic_spline(position(p, d) - cell[d], share[d]);
      own[d] = velocity(p, d);
    }
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        for (int k = 0; k < 3; ++k) {
          const double weight = share[0][i] * share[1][j] * share[2][k];
          for (int c = 0; c < 3; ++c)
            momentum(cell[0] + i, cell[1] + j, cell[2] + k, c) += weight * own[c];
        }
      }
    }
  }
};

// As in a mesh Ewald sum, the order of the B-spline is known only at run time.
template <class Memory>
struct spreading {
  using layout = default_layout;
  using data_type = double***;
  static constexpr int highest_order = 8;
  int count, order;
  triples<Memory> position;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int p, const Out& density) const {
    int cell[3];
    double share[3][highest_order] = {{1}, {1}, {1}};
    for (int d = 0; d < 3; ++d) {
      cell[d] = static_cast<int>(position(p, d));
      const double t = position(p, d) - cell[d];
      for (int degree = 1; degree < order; ++degree) {
        const double scaling = 1.0 / degree;
        for (int n = degree; n > 0; --n)
          share[d][n] = scaling * ((t + degree - n) * share[d][n - 1] + (n + 1 - t) * share[d][n]);
        share[d][0] *= scaling * (1 - t);
      }
    }
    for (int i = 0; i < order; ++i) {
      for (int j = 0; j < order; ++j) {
        const double weight = share[0][i] * share[1][j];
        for (int k = 0; k < order; ++k)
          density(cell[0] + i, cell[1] + j, cell[2] + k) += weight * share[2][k];
      }
    }
  }
};

// Each voxel keeps the current along its twelve edges: four for each axis.
template <class Memory>
struct voxel_current {
  using layout = default_layout;
  using data_type = float* [3][4];
  int count;
  input<const int*, Memory> voxel;
  input<const float* [3], Memory> offset, velocity;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int p, const Out& current) const {
    const int own = voxel(p);
    for (int d = 0; d < 3; ++d) {
      const float v = velocity(p, d), a = offset(p, (d + 1) % 3), b = offset(p, (d + 2) % 3);
      current(own, d, 0) += v * (1 - a) * (1 - b);
      current(own, d, 1) += v * a * (1 - b);
      current(own, d, 2) += v * (1 - a) * b;
      current(own, d, 3) += v * a * b;
    }
  }
};

namespace {

using drift = std::optional<double>;
constexpr drift unsorted;

template <class Real, class Make>
auto tabulate_triples(int count, const Make& make) {
  const auto values = uninitialised<Real* [3]>(count);
  on_host_threads(count, [&](int p) {
    for (int d = 0; d < 3; ++d) values(p, d) = static_cast<Real>(make(p, d));
  });
  return values;
}

// Sorted by cell with the first axis fastest, and then drifted; or else anywhere in the box.
auto make_positions(int side, int per_cell, drift reach) {
  const int cells_in_a_step[] = {1, side, side * side};
  return tabulate_triples<double>(side * side * side * per_cell, [&](int p, int d) {
    if (!reach) return side * uniform(p, d);
    return drifted(p / per_cell / cells_in_a_step[d] % side, side, *reach, p, d);
  });
}

template <class Real>
auto make_velocities(int count) {
  return tabulate_triples<Real>(count, [](int p, int d) { return uniform(p, 6 + d) - 0.5; });
}

auto make_charge(int side, drift reach) {
  const auto position = make_positions(side, 8, reach);
  return sum_problem<charge_3d>({side + 1, side + 1, side + 1}, position.extent_int(0), position);
}

auto make_material_points(int side, drift reach) {
  const auto position = make_positions(side, 8, reach);
  const int count = position.extent_int(0), nodes = side + 2;
  return sum_problem<material_points>({nodes, nodes, nodes, 3}, count, position,
                                      make_velocities<double>(count));
}

auto make_spreading(int side, drift reach) {
  const auto position = make_positions(side, 1, reach);
  const int order = 5, nodes = side + order - 1;
  return sum_problem<spreading>({nodes, nodes, nodes}, position.extent_int(0), order, position);
}

auto make_voxel_current(int side) {
  const auto position = make_positions(side, 64, 2);
  const int count = position.extent_int(0);
  const auto layer = [&](int p, int d) { return static_cast<int>(position(p, d)); };
  const auto voxel = tabulate(
      count, [&](int p) { return layer(p, 0) + side * (layer(p, 1) + side * layer(p, 2)); });
  const auto offset =
      tabulate_triples<float>(count, [&](int p, int d) { return position(p, d) - layer(p, d); });
  return sum_problem<voxel_current>(side * side * side, count, voxel, offset,
                                    make_velocities<float>(count));
}

}  // namespace

void add_stencils(scale size) {
  add_as_written("3D charge, unsorted", make_charge, size.of_side(128), unsorted);
  add_as_written("3D charge, drift 1", make_charge, size.of_side(128), 1);
  add_as_written("material points, drift 0.3", make_material_points, size.of_side(64), 0.3);
  add_as_written("material points, unsorted", make_material_points, size.of_side(64), unsorted);
  add_as_written("spreading, drift 1", make_spreading, size.of_side(100), 1);
  add_as_written("spreading, unsorted", make_spreading, size.of_side(100), unsorted);
}

void sweep_stencils(scale size) {
  const auto make = [side = size.of_side(128)](drift reach) {
    const auto position = make_positions(side, 8, reach);
    return sum_problem<charge_by_teams>({side + 1, side + 1, side + 1}, position.extent_int(0),
                                        position);
  };
  add_race("sweep/3D charge by teams, unsorted", make, unsorted);
  add_race("sweep/3D charge by teams, drift 1", make, 1);
}

void add_voxel_current(scale size) {
  add_as_written("voxel current", make_voxel_current, size.of_side(48));
}

}  // namespace bench
