// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "scatter/problem.hpp"

#include <algorithm>
#include <cmath>

namespace bench {

// Multiplies both the updates and the cells of every kernel, so each cell stays as busy.
struct scale {
  double factor = 1;

  int of(int count) const { return std::max(1, static_cast<int>(std::lround(count * factor))); }
  int of_side(int side) const { return scale{std::cbrt(factor)}.of(side); }
};

struct vector3 {
  double at[3];
};

// The shares of three nodes, for a point at `t` from the start of the middle one's cell.
KOKKOS_INLINE_FUNCTION void quadratic_spline(double t, double (&share)[3]) {
  share[0] = 0.5 * (1 - t) * (1 - t);
  share[1] = 0.5 + t * (1 - t);
  share[2] = 0.5 * t * t;
}

// Coordinate `d` of particle `p`: anywhere in its layer of cells, and then moved by up to `drift`.
// The walls reflect.
inline double drifted(int layer, int side, double drift, int p, int d) {
  const double moved = layer + uniform(p, d) + drift * (2 * uniform(p, 3 + d) - 1);
  return std::min(std::abs(moved), 2 * std::nextafter(side, 0.0) - moved);
}

// In several source files, so that they compile side by side. These are written as applications
// write them.
void add_stencils(scale size);
void add_tensors(scale size);
void add_face_fluxes(scale size);
void add_voxel_current(scale size);
void add_pairs(scale size);
void add_tracks(scale size);
void add_untuned(scale size);

// These have their rows in LayoutRight.
void add_histograms(scale size);
void add_depositions(scale size);
void add_tetrahedra(scale size);
void add_lennard_jones(scale size);
void add_k_means(scale size);

// The same kernels on other inputs, in search of one that loses.
void sweep_stencils(scale size);
void sweep_histograms(scale size);
void sweep_depositions(scale size);
void sweep_meshes(scale size);
void sweep_maxima(scale size);
void sweep_shapes(scale size);

}  // namespace bench
