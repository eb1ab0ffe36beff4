// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Forces, a row of three for each node of a mesh or each atom.

#include "applications/applications.hpp"
#include "applications/reproducible.hpp"

#include <numeric>
#include <random>

namespace bench {

struct tetrahedron {
  int nodes[4];
};

// Finite-element assembly: each node of an element bears a quarter of its weight.
template <class Layout, class Memory>
struct assembly {
  using layout = Layout;
  using data_type = double* [3];
  int count;
  input<const tetrahedron*, Memory> elements;
  input<const double*, Memory> mass;
  vector3 gravity;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int e, const Out& force) const {
    const tetrahedron element = elements(e);
    const double quarter = mass(e) / 4;
    for (const int node : element.nodes) {
      force(node, 0) += quarter * gravity.at[0];
      force(node, 1) += quarter * gravity.at[1];
      force(node, 2) += quarter * gravity.at[2];
    }
  }
};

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

namespace {

// A cube is cut into six along its diagonal: one element for each order of stepping along the axes.
template <class Layout>
auto make_tetrahedra(scale size, bool is_shuffled) {
  const int side = size.of_side(96), nodes = side + 1, count = 6 * side * side * side;
  const int steps[] = {1, nodes, nodes * nodes};
  const auto elements = tabulate(count, [&](int e) {
    const int cube = e / 6, first_axis = e % 3, second_axis = (first_axis + 1 + e % 6 / 3) % 3;
    const int corner = cube % side + cube / side % side * steps[1] + cube / side / side * steps[2];
    const int next = corner + steps[first_axis];
    return tetrahedron{
        {corner, next, next + steps[second_axis], corner + steps[0] + steps[1] + steps[2]}};
  });
  if (is_shuffled) {
    constexpr int window = 4096;
    on_host_threads((count + window - 1) / window, [&](int w) {
      std::shuffle(elements.data() + w * window,
                   elements.data() + std::min(count, (w + 1) * window),
                   std::mt19937(static_cast<unsigned>(w)));
    });
  }
  const auto mass = tabulate(count, [](int e) { return 1 + uniform(e); });
  return sum_problem<assembly, Layout>(nodes * nodes * nodes, count, elements, mass,
                                       vector3{{1, 2, -9}});
}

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

template <class Layout>
auto make_lennard_jones(scale size) {
  const liquid sample(size.of_side(80));
  const int count = sample.atoms.extent_int(0);
  const auto listed = tabulate(count, [&](int a) {
    int found = 0;
    sample.for_half_list(a, [&](int) { ++found; });
    return found;
  });
  const auto neighbours =
      uninitialised<int**>(count, *std::max_element(listed.data(), listed.data() + count));
  on_host_threads(count, [&](int a) {
    int n = 0;
    sample.for_half_list(a, [&](int b) { neighbours(a, n++) = b; });
  });
  auto forces = sum_problem<lennard_jones, Layout>(count, count, sample.atoms, listed, neighbours);
  // The terms themselves differ where one processor fuses a multiply and an add.
  for (double& tolerance : forces.tolerance) tolerance += 1e-9;
  return forces;
}

// No node is shared: the lanes' rows follow each other, or lie anywhere.
template <class Layout>
auto make_loose_elements(scale size, bool is_random) {
  const int count = size.of(1 << 20);
  const auto elements = tabulate(count, [=](int e) {
    tetrahedron element{};
    for (int corner = 0; corner < 4; ++corner) {
      const int node = corner * count + e;
      element.nodes[corner] = is_random ? random_below(4 * count, node) : node;
    }
    return element;
  });
  const auto mass = tabulate(count, [](int e) { return 1 + uniform(e); });
  return sum_problem<assembly, Layout>(4 * count, count, elements, mass, vector3{{1, 2, -9}});
}

template <class Layout>
void add_loose_elements(const std::string& prefix, scale size) {
  add_race(prefix + "rows in order", make_loose_elements<Layout>, size, false);
  add_race(prefix + "rows at random", make_loose_elements<Layout>, size, true);
}

}  // namespace

void add_forces(scale size) {
  using layout = Kokkos::LayoutRight;
  add_application("tetrahedra, in order", make_tetrahedra<layout>, size, false);
  add_application("tetrahedra, shuffled", make_tetrahedra<layout>, size, true);
  add_application("Lennard-Jones", make_lennard_jones<layout>, size);
}

void sweep_forces(scale size) {
  add_loose_elements<Kokkos::LayoutRight>("sweep/", size);
  using left = Kokkos::LayoutLeft;
  add_loose_elements<left>("sweep/LayoutLeft ", size);
  add_race("sweep/LayoutLeft tetrahedra, in order", make_tetrahedra<left>, size, false);
  add_race("sweep/LayoutLeft tetrahedra, shuffled", make_tetrahedra<left>, size, true);
  add_race("sweep/LayoutLeft Lennard-Jones", make_lennard_jones<left>, size);
}

}  // namespace bench
