// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Kernels that were written after the tuning, to show whether its gains are general. No tuned
// number is to be fitted to them.

#include "applications/applications.hpp"
#include "scatter/histogram.hpp"
#include "scatter/race.hpp"

namespace bench {

// Each triangle of a surface adds its normal to its corners.
template <class Memory>
struct vertex_normals {
  using layout = default_layout;
  using data_type = float* [3];
  int count;
  input<const int* [3], Memory> corners;
  input<const float* [3], Memory> position;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int t, const Out& normal) const {
    float edge[2][3];
    for (int e = 0; e < 2; ++e) {
      for (int d = 0; d < 3; ++d)
        edge[e][d] = position(corners(t, e + 1), d) - position(corners(t, 0), d);
    }
    for (int c = 0; c < 3; ++c) {
      for (int d = 0; d < 3; ++d) {
        const int a = (d + 1) % 3, b = (d + 2) % 3;
        normal(corners(t, c), d) += edge[0][a] * edge[1][b] - edge[0][b] * edge[1][a];
      }
    }
  }
};

// Radio astronomy: each sample is spread over a square of the Fourier plane.
template <class Memory>
struct gridding {
  using layout = default_layout;
  using data_type = Kokkos::complex<double>**;
  int count, support;
  input<const double* [2], Memory> place;
  input<const Kokkos::complex<double>*, Memory> sample;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int s, const Out& plane) const {
    const double u = place(s, 0), v = place(s, 1);
    const int first_u = static_cast<int>(u) - support / 2,
              first_v = static_cast<int>(v) - support / 2;
    for (int i = first_u; i < first_u + support; ++i) {
      for (int j = first_v; j < first_v + support; ++j)
        plane(i, j) += sample(s) / (1 + (i - u) * (i - u) + (j - v) * (j - v));
    }
  }
};

// A step of PageRank: each page shares its rank among those that it links to.
template <class Memory>
struct page_rank {
  using layout = default_layout;
  using data_type = double*;
  int count;
  input<const int*, Memory> first_link, links;
  input<const double*, Memory> rank;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int page, const Out& next) const {
    const int begin = first_link(page), end = first_link(page + 1);
    for (int link = begin; link < end; ++link) next(links(link)) += rank(page) / (end - begin);
  }
};

namespace {

// A landscape on a square grid, with two triangles in each square. Its coordinates have few digits,
// so that the terms do not depend on whether a processor fuses a multiply and an add.
auto make_vertex_normals(scale size) {
  const auto side = static_cast<int>(std::sqrt(size.of(1 << 22))), nodes = side + 1;
  const auto corners = uninitialised<int* [3]>(2 * side * side);
  on_host_threads(2 * side * side, [&](int t) {
    const int first = t / 2 / side * nodes + t / 2 % side;
    corners(t, 0) = first;
    corners(t, 1) = first + (t % 2 == 0 ? 1 : nodes + 1);
    corners(t, 2) = first + (t % 2 == 0 ? nodes + 1 : nodes);
  });
  const auto position = uninitialised<float* [3]>(nodes * nodes);
  on_host_threads(nodes * nodes, [&](int n) {
    const int at[] = {n % nodes, n / nodes, random_below(64, n)};
    for (int d = 0; d < 3; ++d) position(n, d) = static_cast<float>(at[d]);
  });
  return sum_problem<vertex_normals>(nodes * nodes, 2 * side * side, corners, position);
}

// As the Earth turns, each pair of antennas traces an arc. Most pairs are close.
auto make_gridding(scale size) {
  constexpr int samples_in_arc = 512, support = 6;
  const int count = size.of(1 << 20), side = 16 + static_cast<int>(std::sqrt(size.of(1 << 20)));
  const auto place = uninitialised<double* [2]>(count);
  on_host_threads(count, [&](int s) {
    const int pair = s / samples_in_arc;
    const double radius = (side / 2.0 - support) * uniform(pair) * uniform(pair, 1);
    const double angle = 7 * uniform(pair, 2) + 1.5 * (s % samples_in_arc) / samples_in_arc;
    place(s, 0) = side / 2.0 + radius * std::cos(angle);
    place(s, 1) = side / 2.0 + 0.7 * radius * std::sin(angle);
  });
  const auto sample = tabulate(
      count, [](int s) { return Kokkos::complex<double>(uniform(s) - 0.5, uniform(s, 1) - 0.5); });
  return sum_problem<gridding>({side, side}, count, support, place, sample);
}

// Half the links stay within a site, and the others go to popular pages.
auto make_page_rank(scale size) {
  const int pages = size.of(1 << 21);
  const auto first_link = uninitialised<int*>(pages + 1);
  first_link(0) = 0;
  for (int page = 0; page < pages; ++page)
    first_link(page + 1) =
        first_link(page) + static_cast<int>(1 - 12 * std::log(1 - uniform(page)));
  const auto links = uninitialised<int*>(first_link(pages));
  on_host_threads(pages, [&, popular = hashed_apart(pages, by_zipf(pages))](int page) {
    for (int link = first_link(page); link < first_link(page + 1); ++link)
      links(link) =
          uniform(link, 2) < 0.5 ? (page + random_below(200, link)) % pages : popular(link);
  });
  return sum_problem<page_rank>(pages, pages, first_link, links, tabulate(pages, random_weight));
}

}  // namespace

void add_untuned(scale size) {
  add_race("untuned/vertex normals", make_vertex_normals, size);
  add_race("untuned/gridding", make_gridding, size);
  add_race("untuned/PageRank", make_page_rank, size);
}

}  // namespace bench
