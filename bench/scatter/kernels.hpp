// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "scatter/race.hpp"

// The bodies of the application kernels. Each runs on the device, and serially for its check.
namespace bench {

// y += A^T x, with a thread for each entry, in the order of a row-major matrix.
template <class T, class Space = space>
struct transposed_product {
  using data_type = T*;
  int count;
  Kokkos::View<const int*, Space> row, column;
  Kokkos::View<const T*, Space> value, x;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int i, const Out& y) const {
    y(column(i)) += value(i) * x(row(i));
  }
};

struct point {
  double x, y, z;
};

// Cloud-in-cell: each particle shares its charge among the eight nodes around it.
template <class Space = space>
struct deposit {
  using data_type = double***;
  int count;
  Kokkos::View<const point*, Space> particles;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int p, const Out& grid) const {
    const point at = particles(p);
    const int i = static_cast<int>(at.x), j = static_cast<int>(at.y), k = static_cast<int>(at.z);
    for (int corner = 0; corner < 8; ++corner) {
      const int di = corner & 1, dj = corner >> 1 & 1, dk = corner >> 2;
      const auto share = [](int is_far, double t) { return is_far != 0 ? t : 1 - t; };
      grid(i + di, j + dj, k + dk) +=
          share(di, at.x - i) * share(dj, at.y - j) * share(dk, at.z - k);
    }
  }
};

// Each pair is listed once, so a thread also updates its neighbour's force.
template <class Space = space>
struct lennard_jones {
  using data_type = double* [3];
  int count;
  Kokkos::View<const point*, Space> atoms;
  Kokkos::View<const int**, space::array_layout, Space> neighbours;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int i, const Out& f) const {
    const point own = atoms(i);
    point total{};
    for (int n = 0; n < neighbours.extent_int(1) && neighbours(i, n) >= 0; ++n) {
      const int j = neighbours(i, n);
      const point d{own.x - atoms(j).x, own.y - atoms(j).y, own.z - atoms(j).z};
      const double r2 = d.x * d.x + d.y * d.y + d.z * d.z;
      if (r2 > 2.5 * 2.5) continue;
      const double inverse6 = 1 / (r2 * r2 * r2), scale = 48 * inverse6 * (inverse6 - 0.5) / r2;
      total = {total.x + scale * d.x, total.y + scale * d.y, total.z + scale * d.z};
      f(j, 0) -= scale * d.x;
      f(j, 1) -= scale * d.y;
      f(j, 2) -= scale * d.z;
    }
    f(i, 0) += total.x;
    f(i, 1) += total.y;
    f(i, 2) += total.z;
  }
};

// A round of Boruvka's algorithm: the lightest edge that leaves each component.
template <class Space = space>
struct lightest_edge {
  using best = floatomic::indexed<float, int>;
  using data_type = best*;
  int count;
  Kokkos::View<const int*, Space> from, to, component;
  Kokkos::View<const float*, Space> weight;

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

}  // namespace bench
