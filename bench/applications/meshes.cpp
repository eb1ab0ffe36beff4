// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Kernels over the elements and the faces of a mesh.

#include "applications/applications.hpp"
#include "applications/reproducible.hpp"

#include <random>

namespace bench {

struct tetrahedron {
  int nodes[4];
};

constexpr int conserved = 5;  // Mass, three momenta and energy.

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

// A finite-volume step: what crosses a face leaves one cell and enters the other.
template <class Memory>
struct face_fluxes {
  using layout = default_layout;
  using data_type = double**;
  int count;
  input<const int* [2], Memory> sides;
  input<const double**, Memory> state;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int face, const Out& change) const {
    const int left = sides(face, 0), right = sides(face, 1);
    for (int c = 0; c < conserved; ++c) {
      const double flux = 0.5 * (state(left, c) - state(right, c));
      change(left, c) -= flux;
      change(right, c) += flux;
    }
  }
};

namespace {

template <class T>
void shuffle_in_windows(const input<T*>& items) {
  constexpr int window = 4096;
  const int count = items.extent_int(0);
  on_host_threads((count + window - 1) / window, [&](int w) {
    std::shuffle(items.data() + w * window, items.data() + std::min(count, (w + 1) * window),
                 std::mt19937(static_cast<unsigned>(w)));
  });
}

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
  if (is_shuffled) shuffle_in_windows(elements);
  const auto mass = tabulate(count, [](int e) { return 1 + uniform(e); });
  return sum_problem<assembly, Layout>(nodes * nodes * nodes, count, elements, mass,
                                       vector3{{1, 2, -9}});
}

// Each cell of a periodic box has a face towards the next one along each axis.
auto make_face_fluxes(scale size, bool is_renumbered) {
  const int side = size.of_side(128), cells = side * side * side;
  const auto number = tabulate(cells, [](int cell) { return cell; });
  if (is_renumbered) shuffle_in_windows(number);
  const auto sides = uninitialised<int* [2]>(3 * cells);
  const auto state = uninitialised<double**>(cells, conserved);
  on_host_threads(cells, [&](int cell) {
    for (int d = 0, step = 1; d < 3; ++d, step *= side) {
      const bool is_last = cell / step % side == side - 1;
      sides(3 * cell + d, 0) = number(cell);
      sides(3 * cell + d, 1) = number(cell + step - (is_last ? step * side : 0));
    }
    for (int c = 0; c < conserved; ++c) state(cell, c) = uniform(cell, c);
  });
  return sum_problem<face_fluxes>({cells, conserved}, 3 * cells, sides, state);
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

void add_face_fluxes(scale size) {
  add_as_written("face fluxes, in order", make_face_fluxes, size, false);
  add_as_written("face fluxes, renumbered", make_face_fluxes, size, true);
}

void add_tetrahedra(scale size) {
  using layout = Kokkos::LayoutRight;
  add_application("tetrahedra, in order", make_tetrahedra<layout>, size, false);
  add_application("tetrahedra, shuffled", make_tetrahedra<layout>, size, true);
}

void sweep_meshes(scale size) {
  add_loose_elements<Kokkos::LayoutRight>("sweep/", size);
  using left = Kokkos::LayoutLeft;
  add_loose_elements<left>("sweep/LayoutLeft ", size);
  add_race("sweep/LayoutLeft tetrahedra, in order", make_tetrahedra<left>, size, false);
  add_race("sweep/LayoutLeft tetrahedra, shuffled", make_tetrahedra<left>, size, true);
}

}  // namespace bench
