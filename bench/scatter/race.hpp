// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "scatter/problem.hpp"
#include "support/memory.hpp"
#include "support/suite.hpp"

#include <Kokkos_ScatterView.hpp>
#include <floatomic/scatter_view.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

// Runs one kernel body in each way that floatomic and Kokkos offer.
namespace bench {

template <class Kernel, class Out>
struct with_output {
  Kernel kernel;
  Out out;
  KOKKOS_FUNCTION void operator()(int i) const { kernel(i, out.access()); }
  KOKKOS_FUNCTION void operator()(const teams::member_type& team) const {
    kernel(team, out.access());
  }
};

template <class Kernel>
using names_policy = decltype(std::declval<const Kernel&>().policy());

template <class Kernel>
auto policy_of(const Kernel& kernel) {
  if constexpr (floatomic::detail::compiles<names_policy, Kernel>) {
    return kernel.policy();
  } else {
    return kernel.count;
  }
}

template <class Kernel, class Out>
void launch(const Kernel& kernel, const Out& out) {
  Kokkos::parallel_for("bench", policy_of(kernel), with_output<Kernel, Out>{kernel, out});
}

// The library remembers a kernel's timings by its label. Here one kernel meets many inputs, as it
// would in as many applications.
inline std::string new_label() {
  static int count = 0;
  return "bench " + std::to_string(++count);
}

// Gives a View the spelling of a ScatterView, over Kokkos::atomic_*.
template <class View>
struct kokkos_atomics {
  using T = typename View::value_type;
  View view;

  struct element {
    T* cell;
    // A complex number would take a lock, which nobody who minds speed would let it.
    KOKKOS_FUNCTION void operator+=(const T& x) const {
      if constexpr (std::is_same_v<T, Kokkos::complex<double>>) {
        Kokkos::atomic_add(&cell->real(), x.real());
        Kokkos::atomic_add(&cell->imag(), x.imag());
      } else {
        Kokkos::atomic_add(cell, x);
      }
    }
    KOKKOS_FUNCTION void operator-=(const T& x) const { Kokkos::atomic_sub(cell, x); }
    KOKKOS_FUNCTION void update(const T& x) const { Kokkos::atomic_min(cell, x); }
  };

  KOKKOS_FUNCTION const kokkos_atomics& access() const { return *this; }
  template <class... Indices>
  KOKKOS_FUNCTION element operator()(Indices... indices) const {
    return {&view(indices...)};
  }
};

constexpr int first_calls = 20, first_calls_on_host = 3;

// Makes the trials of one problem. They keep it alive.
template <class Kernel>
class entrants {
  using problem_type = problem<Kernel>;
  using view_type = typename problem_type::view_type;
  using T = typename problem_type::T;

 public:
  explicit entrants(problem_type p) : problem_(std::make_shared<problem_type>(std::move(p))) {
    floatomic::detail::pooled_copies.free_all();  // Or their memory would count for nobody.
    floatomic::detail::pooled_memory<space>::idle.free_all();
  }

  // `prepare(kernel, target)` makes what the contender keeps between runs, and returns one run.
  // Only the runs are timed, but the memory of both counts. One that tunes itself, or has page
  // faults to get through, gets some runs for that.
  template <class Prepare>
  trial by(const char* name, Prepare prepare, int tuning_calls = 0) const {
    const auto meter = std::make_shared<memory_meter>();
    std::function<void()> once;
    meter->watch([&] {
      once = prepare(problem_->kernel, problem_->target);
      for (int call = 0; call < tuning_calls; ++call) seconds_of(once);
    });
    const auto run = [p = problem_, meter, once] {
      double seconds = 0;
      meter->watch([&] {
        T start{};
        if constexpr (!problem_type::is_sum) start = floatomic::min_identity<T>();
        Kokkos::deep_copy(p->target, start);
        seconds = seconds_of(once);
      });
      return seconds;
    };
    const auto target_bytes = static_cast<double>(problem_->target.size() * sizeof(T));
    return {name, problem_->updates, run, [p = problem_] { return p->is_correct(); },
            [meter, target_bytes] { return meter->peak_bytes() / target_bytes; }};
  }

  template <class Target, class... Arguments>
  trial by_parallel_scatter(const char* name, Arguments... arguments) const {
    return by(
        name,
        [=](const Kernel& kernel, const view_type& view) {
          return [kernel, target = Target(view, arguments...), label = new_label()] {
            floatomic::parallel_scatter(label, policy_of(kernel), kernel, target);
          };
        },
        on_gpu ? first_calls : first_calls_on_host);
  }

  trial by_atomic_view() const {
    return by("atomic_view", [](const Kernel& kernel, const view_type& view) {
      return [kernel, out = floatomic::atomic_view(view)] { launch(kernel, out); };
    });
  }

  trial by_kokkos_atomics() const {
    return by("Kokkos", [](const Kernel& kernel, const view_type& view) {
      return [kernel, out = kokkos_atomics<view_type>{view}] { launch(kernel, out); };
    });
  }

  // With the class's default duplication and contribution. Resetting and contributing are timed,
  // and so is making one anew, which takes the place of resetting.
  template <template <class...> class ScatterView, bool InOurLaunch = false,
            class Op = std::conditional_t<problem_type::is_sum, Kokkos::Experimental::ScatterSum,
                                          Kokkos::Experimental::ScatterMin>>
  trial by_scatter_view(const char* name, bool is_kept = true, bool is_tuned = InOurLaunch) const {
    using scatter_type =
        ScatterView<typename Kernel::data_type, typename problem_type::layout, space, Op>;
    return by(
        name,
        [is_kept](const Kernel& kernel, const view_type& view) {
          return [kernel, view, kept = is_kept ? scatter_type(view) : scatter_type(),
                  label = new_label()]() mutable {
            if (kept.is_allocated()) kept.reset_except(view);
            const scatter_type scatter = kept.is_allocated() ? kept : scatter_type(view);
            if constexpr (InOurLaunch) {
              floatomic::parallel_for(label, policy_of(kernel),
                                      with_output<Kernel, scatter_type>{kernel, scatter});
            } else {
              launch(kernel, scatter);
            }
            scatter.contribute_into(view);
          };
        },
        !on_gpu    ? 1
        : is_tuned ? first_calls
                   : 0);
  }

  // The mean of a kernel's first calls, with all their trials.
  trial by_first_calls() const {
    trial mean = by_kokkos_atomics();
    mean.name = "parallel_for, first 20 calls";
    mean.run = [self = *this] {
      const trial fresh =
          self.template by_scatter_view<floatomic::ScatterView, true>("", true, false);
      double seconds = 0;
      for (int call = 0; call < first_calls; ++call) seconds += fresh.run();
      return seconds / first_calls;
    };
    mean.copies = nullptr;
    return mean;
  }

  std::vector<trial> all() const {
    using data_type = typename Kernel::data_type;
    using target_type = std::conditional_t<problem_type::is_sum, floatomic::ScatterSum<data_type>,
                                           floatomic::ScatterMin<data_type>>;
    std::vector<trial> trials = {
        by_parallel_scatter<target_type>("parallel_scatter"),
        by_scatter_view<floatomic::ScatterView, true>("parallel_for"),
        by_scatter_view<floatomic::ScatterView>("ScatterView"),
        // After those that are kept, which would take its copies from the pool.
        by_scatter_view<floatomic::ScatterView, true>("parallel_for, made anew", false),
        by_atomic_view(),
        by_kokkos_atomics(),
        by_scatter_view<Kokkos::Experimental::ScatterView>("Kokkos ScatterView"),
    };
    if constexpr (on_gpu) trials.push_back(by_first_calls());
    return trials;
  }

 private:
  std::shared_ptr<const problem_type> problem_;
};

// Races all contenders on the problem `make(arguments...)`, which is made when the cell runs.
template <class Make, class... Arguments>
void add_race(const std::string& name, Make make, Arguments... arguments) {
  add_cell(name, [=] { return entrants(make(arguments...)).all(); });
}

}  // namespace bench
