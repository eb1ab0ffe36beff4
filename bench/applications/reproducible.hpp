// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "scatter/race.hpp"

#include <string>
#include <vector>

// Races the reproducible sums against Kokkos' ordinary ones.
namespace bench {

template <class Kernel>
std::vector<trial> reproducible_trials(problem<Kernel> p) {
  using bounded = floatomic::ScatterReproducibleSum<typename Kernel::data_type>;
  // A user knows a bound only roughly.
  const double bound = 1000 * p.largest_term;
  const entrants enter(std::move(p));
  using floatomic::ScatterReproducible;
  using floatomic::ScatterView;
  std::vector<trial> trials = {
      enter.template by_scatter_view<ScatterView, true, ScatterReproducible>("parallel_for"),
      enter.template by_scatter_view<ScatterView, false, ScatterReproducible>("ScatterView"),
      enter.template by_parallel_scatter<bounded>("parallel_scatter, with a bound", bound)};
  if constexpr (on_gpu) {
    trials.push_back(enter.by_kokkos_atomics());
  } else {
    trials.push_back(
        enter.template by_scatter_view<Kokkos::Experimental::ScatterView>("Kokkos ScatterView"));
  }
  return trials;
}

// These give the problem `make(arguments...)` a cell for the ordinary sums, and one for the
// reproducible.

template <class Make, class... Arguments>
void add_as_written(const std::string& name, Make make, Arguments... arguments) {
  add_race("as written/" + name, make, arguments...);
  add_cell("in any order/" + name, [=] { return reproducible_trials(make(arguments...)); });
}

template <class Make, class... Arguments>
void add_application(const std::string& name, Make make, Arguments... arguments) {
  add_race("applications/" + name, make, arguments...);
  add_cell("order-independent/" + name, [=] { return reproducible_trials(make(arguments...)); });
}

}  // namespace bench
