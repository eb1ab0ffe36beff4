// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// A chain of springs. One kernel finds the force on each bead, its tightest spring, and the energy.

#include <floatomic/kokkos.hpp>
#include <floatomic/scatter_view.hpp>

#include <cstdio>

constexpr int springs = 1000;
using numbers = Kokkos::View<double*>;

// Spring i joins the beads i and i + 1.
KOKKOS_INLINE_FUNCTION double stretch_of(int i) { return 0.5 * (1 + i % 4); }

double with_scatter_views(const numbers& force, const numbers& tension) {
  auto forces = floatomic::create_scatter_view(force);
  auto tensions = floatomic::create_scatter_view<Kokkos::Experimental::ScatterMax>(tension);
  double energy = 0;
  floatomic::parallel_reduce(
      "springs", springs,
      KOKKOS_LAMBDA(int i, double& sum) {
        const auto f = forces.access();
        const auto t = tensions.access();
        const double pull = stretch_of(i);
        f(i) += pull;
        f(i + 1) -= pull;
        t(i).update(pull);
        t(i + 1).update(pull);
        sum += pull * pull / 2;
      },
      energy);
  floatomic::contribute(force, forces);
  floatomic::contribute(tension, tensions);
  return energy;
}

double with_parallel_scatter(const numbers& force, const numbers& tension) {
  using Sum = floatomic::ScatterSum<double*>;
  using Max = floatomic::ScatterMax<double*>;
  double energy = 0;
  floatomic::parallel_scatter(
      "springs", springs,
      KOKKOS_LAMBDA(int i, const Sum::accessor& f, const Max::accessor& t, double& sum) {
        const double pull = stretch_of(i);
        f(i) += pull;
        f(i + 1) -= pull;
        t(i).update(pull);
        t(i + 1).update(pull);
        sum += pull * pull / 2;
      },
      Sum(force), Max(tension), Kokkos::Sum<double>(energy));
  return energy;
}

double of_bead(const numbers& values, int bead) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), values)(bead);
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  floatomic::pin_method("springs", floatomic::gpu_method::tile);
  for (const auto step : {with_scatter_views, with_parallel_scatter}) {
    const numbers force("force", springs + 1), tension("tension", springs + 1);
    const double energy = step(force, tension);
    std::printf("energy %g, bead 4: force %g, tension %g\n", energy, of_bead(force, 4),
                of_bead(tension, 4));
  }
}
