// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The snippets of the docs that no example holds.

#include <floatomic/kokkos.hpp>
#include <floatomic/local_sum.hpp>
#include <floatomic/scatter_view.hpp>

#include <cstdio>

struct Vec2 {
  float x, y;
  KOKKOS_FUNCTION Vec2 operator+(const Vec2& other) const { return {x + other.x, y + other.y}; }
};

template <>
struct floatomic::memberwise<Vec2> : floatomic::members<float, 2> {};

constexpr int atoms = 100, listed = 3;
KOKKOS_INLINE_FUNCTION int neighbour(int i, int n) { return (i + n + 1) % atoms; }
KOKKOS_INLINE_FUNCTION double pair_force(int i, int j) { return i + 0.5 * j; }

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::View<double*> force("force", atoms);
  auto sums = floatomic::create_scatter_view<floatomic::ScatterReproducible>(force);
  Kokkos::parallel_for(
      "force", atoms, KOKKOS_LAMBDA(int i) {
        const auto f = sums.access();
        floatomic::local_sum<double> own;
        for (int n = 0; n < listed; ++n) {
          const int j = neighbour(i, n);
          const double push = pair_force(i, j);
          f(j) -= push;
          own += push;
        }
        f(i) += own;
      });
  floatomic::contribute(force, sums);

  Vec2 sum{1, 2};
  floatomic::atomic_add(&sum, {3, 4});
  std::printf("force %g, sum %g\n",
              Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), force)(50), sum.y);
}
