// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "scatter/race.hpp"

#include <string>
#include <vector>

// Races the reproducible sums against Kokkos' ordinary ones.
namespace bench {

template <class Kernel>
std::vector<trial> reproducible_trials(problem<Kernel> p) {
  using view_type = typename problem<Kernel>::view_type;
  using bounded = floatomic::ScatterReproducibleSum<typename Kernel::data_type>;
  // A user knows a bound only roughly.
  const double bound = 1000 * p.largest_term;
  const entrants enter(std::move(p));
  const auto in_one_pass = [](const Kernel& kernel, const view_type& view) {
    return [kernel, view,
            sums = floatomic::create_scatter_view<floatomic::ScatterReproducible>(view)]() mutable {
      sums.reset();
      launch(kernel, sums);
      floatomic::contribute(view, sums);
    };
  };
  const auto in_own_kernel = [bound](const Kernel& kernel, const view_type& view) {
    return [kernel, sums = bounded(view, bound)] {
      sums.accumulate(space(), [&](const typename bounded::accessor& out) { launch(kernel, out); });
    };
  };
  std::vector<trial> trials = {enter.by("one pass", in_one_pass),
                               enter.by("accumulate", in_own_kernel),
                               enter.template by_parallel_scatter<bounded>("bounded", bound)};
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
