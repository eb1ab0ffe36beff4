// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Kernels over the half lists of a liquid.

#include "applications/applications.hpp"
#include "applications/reproducible.hpp"

#include <numeric>

namespace bench {

KOKKOS_INLINE_FUNCTION vector3 operator-(const vector3& a, const vector3& b) {
  return {{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

KOKKOS_INLINE_FUNCTION double squared(const vector3& a) {
  return a.at[0] * a.at[0] + a.at[1] * a.at[1] + a.at[2] * a.at[2];
}

// Each pair is listed once, so a thread also updates its neighbour's force.
template <class Layout, class Memory>
struct lennard_jones {
  using layout = Layout;
  static constexpr double cut_off = 2.5;
  using data_type = double* [3];
  int count;
  input<const vector3*, Memory> atoms;
  input<const int*, Memory> listed;
  input<const int**, Memory> neighbours;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int i, const Out& force) const {
    const vector3 own = atoms(i);
    vector3 total{};
    for (int n = 0, end = listed(i); n < end; ++n) {
      const int j = neighbours(i, n);
      const vector3 apart = atoms(j) - own;
      const double r2 = squared(apart);
      if (r2 > cut_off * cut_off) continue;
      const double inverse2 = 1 / r2, inverse6 = inverse2 * inverse2 * inverse2;
      const double repulsion = 48 * inverse6 * (inverse6 - 0.5) * inverse2;
      for (int d = 0; d < 3; ++d) {
        force(j, d) += repulsion * apart.at[d];
        total.at[d] -= repulsion * apart.at[d];
      }
    }
    for (int d = 0; d < 3; ++d) force(i, d) += total.at[d];
  }
};

// The radial distribution: each listed pair counts in the bin of its distance.
template <class Memory>
struct pair_distances {
  using layout = default_layout;
  using data_type = double*;
  int count;
  input<const vector3*, Memory> atoms;
  input<const int*, Memory> listed;
  input<const int**, Memory> neighbours;
  double bins_in_a_unit;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int i, const Out& pairs) const {
    const vector3 own = atoms(i);
    for (int n = 0, end = listed(i); n < end; ++n) {
      const double distance = Kokkos::sqrt(squared(atoms(neighbours(i, n)) - own));
      pairs(static_cast<int>(distance * bins_in_a_unit)) += 1;
    }
  }
};

namespace {

// Atoms on a shaken cubic lattice, sorted into cubic bins that are numbered in row-major order.
class liquid {
 public:
  explicit liquid(int side) : bins_a_side_(static_cast<int>(side * spacing / bin_width) + 1) {
    const int count = side * side * side;
    const auto unsorted = tabulate(count, [=](int a) {
      vector3 x{};
      for (int d = 2, site = a; d >= 0; --d, site /= side) {
        x.at[d] = spacing * (site % side + 0.3 * uniform(a, d));
      }
      return x;
    });
    // A counting sort: the running sums give each bin's end, and filling it leads to its start.
    const int bins = bins_a_side_ * bins_a_side_ * bins_a_side_;
    first_in_bin_ = tabulate(bins + 1, [](int) { return 0; });
    for (int a = 0; a < count; ++a) ++first_in_bin_(bin_of(unsorted(a)));
    std::partial_sum(first_in_bin_.data(), first_in_bin_.data() + bins + 1, first_in_bin_.data());
    atoms = uninitialised<vector3*>(count);
    for (int a = count - 1; a >= 0; --a) atoms(--first_in_bin_(bin_of(unsorted(a)))) = unsorted(a);
  }

  // Visits the later atoms within two bins' width of atom `a`.
  template <class Visit>
  void for_half_list(int a, Visit visit) const {
    constexpr double reach = 2 * bin_width;
    const vector3 x = atoms(a);
    const auto lowest = [&](int d) { return std::max(layer(x, d) - 2, 0); };
    const auto end = [&](int d) { return std::min(layer(x, d) + 3, bins_a_side_); };
    for (int i = layer(x, 0); i < end(0); ++i) {
      for (int j = lowest(1); j < end(1); ++j) {
        const int first = std::max(a + 1, first_in_bin_(bin_at(i, j, lowest(2))));
        for (int b = first, last = first_in_bin_(bin_at(i, j, end(2))); b < last; ++b) {
          if (squared(atoms(b) - x) < reach * reach) visit(b);
        }
      }
    }
  }

  input<vector3*> atoms;

 private:
  static constexpr double spacing = 1.058;  // For the usual reduced density of 0.8442.
  static constexpr double bin_width = 1.4;

  static int layer(const vector3& x, int d) { return static_cast<int>(x.at[d] / bin_width); }
  int bin_at(int i, int j, int k) const { return (i * bins_a_side_ + j) * bins_a_side_ + k; }
  int bin_of(const vector3& x) const { return bin_at(layer(x, 0), layer(x, 1), layer(x, 2)); }

  int bins_a_side_;
  input<int*> first_in_bin_;
};

struct half_lists {
  explicit half_lists(int side) {
    const liquid sample(side);
    atoms = sample.atoms;
    count = atoms.extent_int(0);
    listed = tabulate(count, [&](int a) {
      int found = 0;
      sample.for_half_list(a, [&](int) { ++found; });
      return found;
    });
    neighbours =
        uninitialised<int**>(count, *std::max_element(listed.data(), listed.data() + count));
    on_host_threads(count, [&](int a) {
      int n = 0;
      sample.for_half_list(a, [&](int b) { neighbours(a, n++) = b; });
    });
  }

  int count;
  input<vector3*> atoms;
  input<int*> listed;
  input<int**> neighbours;
};

template <class Layout>
auto make_lennard_jones(int side) {
  const auto [count, atoms, listed, neighbours] = half_lists(side);
  auto forces = sum_problem<lennard_jones, Layout>(count, count, atoms, listed, neighbours);
  // The terms themselves differ where one processor fuses a multiply and an add.
  for (double& tolerance : forces.tolerance) tolerance += 1e-9;
  return forces;
}

auto make_pair_distances(int side) {
  constexpr int bins = 200;
  const auto [count, atoms, listed, neighbours] = half_lists(side);
  // The bins reach a little past the lists, so that no rounding leads beyond the last.
  return sum_problem<pair_distances>(bins, count, atoms, listed, neighbours, bins / 2.801);
}

}  // namespace

void add_pairs(scale size) {
  const auto make_forces = make_lennard_jones<default_layout>;
  add_as_written("pair forces, 512,000 atoms", make_forces, size.of_side(80));
  add_as_written("pair forces, 33,000 atoms", make_forces, size.of_side(32));
  add_as_written("pair distances", make_pair_distances, size.of_side(80));
}

void add_lennard_jones(scale size) {
  add_application("Lennard-Jones", make_lennard_jones<Kokkos::LayoutRight>, size.of_side(80));
}

}  // namespace bench
