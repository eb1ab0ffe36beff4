// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos.hpp>
#include <floatomic/scatter_view.hpp>

#include <cmath>
#include <cstddef>
#include <type_traits>

// Two cold beams of electrons stream through each other, in a periodic box of fixed ions. The units
// make the plasma frequency, the beams' speed and the density 1.
namespace two_stream {

constexpr double pi = 3.141592653589793;
constexpr int cells = 256;
constexpr double time_step = 0.05;

// Linear theory: the wave number sqrt(3/8) grows fastest, as exp(t / sqrt(8)). The box holds one
// such wave.
constexpr double wave_number = 0.6123724356957945, growth_rate_in_theory = 0.3535533905932738;
constexpr double length = 2 * pi / wave_number, cell_width = length / cells;

struct diagnostics {
  double field_energy, kinetic_energy, momentum;
};

// Op is Kokkos::Experimental::ScatterSum or floatomic::ScatterReproducible.
template <class Op>
class plasma {
  using array = Kokkos::View<double*>;
  using scatter = decltype(floatomic::create_scatter_view<Op>(array()));
  static constexpr bool is_reproducible = std::is_same_v<Op, floatomic::ScatterReproducible>;
  using total = std::conditional_t<is_reproducible, floatomic::exact_sum<double>, double>;

 public:
  array position, velocity;  // Even particles belong to one beam, and odd ones to the other.

  explicit plasma(std::size_t particles)
      : position("position", particles), velocity("velocity", particles) {
    load();
  }

  // Spaces each beam evenly, but for a ripple that is to grow.
  void load() const {
    const array x = position, v = velocity;
    const double spacing = 2 * length / x.extent_int(0);
    Kokkos::parallel_for(
        "two_stream::load", x.size(), KOKKOS_LAMBDA(int i) {
          const int place = i / 2;
          const double even = (place + 0.5) * spacing, phase = 2 * even / length - 1;
          // Nearly a sine. That function itself would round differently on a GPU.
          x(i) = even + 4e-6 * phase * (1 - phase * phase);
          v(i) = i % 2 == 0 ? 1 : -1;
        });
  }

  diagnostics step() {
    const double kinetic_energy = push_and_deposit();
    return {solve_field(), kinetic_energy, momentum()};
  }

  // One kernel moves the particles, shares each between two nodes in two arrays, and sums the
  // energy.
  double push_and_deposit() {
    const array x = position, v = velocity, field = field_;
    const scatter densities = densities_, fluxes = fluxes_;
    const double weight = 1.0 * cells / x.extent_int(0);
    Kokkos::deep_copy(density_, 0);
    Kokkos::deep_copy(flux_, 0);
    densities_.reset_except(density_);
    fluxes_.reset_except(flux_);

    total squares{};
    floatomic::parallel_reduce(
        "two_stream::push", x.size(),
        KOKKOS_LAMBDA(int i, total& sum) {
          const nodes from(x(i));
          v(i) -= time_step *
                  (from.left_share * field(from.left) + from.right_share * field(from.right));
          x(i) += time_step * v(i);
          x(i) += x(i) < 0 ? length : x(i) >= length ? -length : 0;

          const nodes to(x(i));
          const auto density = densities.access(), flux = fluxes.access();
          density(to.left) += weight * to.left_share;
          density(to.right) += weight * to.right_share;
          flux(to.left) += weight * to.left_share * v(i);
          flux(to.right) += weight * to.right_share * v(i);
          sum += v(i) * v(i);
        },
        floatomic::Sum<total>(squares));
    floatomic::contribute(density_, densities_);
    floatomic::contribute(flux_, fluxes_);

    if constexpr (is_reproducible) {
      return weight * cell_width * squares.value() / 2;
    } else {
      return weight * cell_width * squares / 2;
    }
  }

  // The two nodes around a position. The nearer has the larger share.
  struct nodes {
    int left, right;
    double left_share, right_share;

    KOKKOS_FUNCTION explicit nodes(double x) {
      const double place = x / cell_width;
      const int below = static_cast<int>(place);
      left = below % cells;
      right = (below + 1) % cells;
      right_share = place - below;
      left_share = 1 - right_share;
    }
  };

 private:
  // Gauss' law is a running sum. The grid is small, so one host thread does it. Gives the energy.
  double solve_field() const {
    const auto density = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), density_);
    const auto field = Kokkos::create_mirror_view(field_);
    double running = 0, mean = 0, energy = 0;
    for (int j = 0; j < cells; ++j) {
      const double charge = (1 - density(j)) * cell_width;
      field(j) = running + charge / 2;
      running += charge;
      mean += field(j) / cells;
    }
    for (int j = 0; j < cells; ++j) {
      field(j) -= mean;
      energy += field(j) * field(j) * cell_width / 2;
    }
    Kokkos::deep_copy(field_, field);
    return energy;
  }

  double momentum() const {
    const auto flux = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), flux_);
    double sum = 0;
    for (int j = 0; j < cells; ++j) sum += flux(j) * cell_width;
    return sum;
  }

  array field_{"field", cells}, density_{"density", cells}, flux_{"flux", cells};
  scatter densities_{density_}, fluxes_{flux_};
};

}  // namespace two_stream
