// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "support/device.hpp"
#include "support/suite.hpp"

#include <Kokkos_ScatterView.hpp>

#include <cmath>
#include <limits>
#include <memory>
#include <string>
#include <vector>

// Runs one kernel body in each way that floatomic and Kokkos offer, and checks each against a
// serial result. A Kernel has `data_type`, `count`, and `operator()(int, const Out&)` for any Out.
namespace bench {

using space = Kokkos::DefaultExecutionSpace;

template <class T>
Kokkos::View<T*> upload(const std::vector<T>& values) {
  const Kokkos::View<T*> view("input", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

template <class Kernel, class Out>
struct with_output {
  Kernel kernel;
  Out out;
  KOKKOS_FUNCTION void operator()(int i) const { kernel(i, out.access()); }
};

// Gives a View the spelling of a ScatterView, over Kokkos::atomic_*.
template <class View>
struct kokkos_atomics {
  using T = typename View::value_type;
  View view;

  struct element {
    T* cell;
    KOKKOS_FUNCTION void operator+=(const T& x) const { Kokkos::atomic_add(cell, x); }
    KOKKOS_FUNCTION void operator-=(const T& x) const { Kokkos::atomic_sub(cell, x); }
    KOKKOS_FUNCTION void update(const T& x) const { Kokkos::atomic_min(cell, x); }
  };

  KOKKOS_FUNCTION const kokkos_atomics& access() const { return *this; }
  template <class... Indices>
  KOKKOS_FUNCTION element operator()(Indices... indices) const {
    return {&view(indices...)};
  }
};

template <class Kernel>
struct problem {
  using view_type = Kokkos::View<typename Kernel::data_type>;
  using T = typename view_type::value_type;

  Kernel kernel;
  double updates;
  view_type target;
  // The serial result and how far from it a cell may lie, in the order of the target's memory.
  std::vector<T> expected;
  std::vector<double> tolerance;

  static constexpr bool is_sum = !floatomic::detail::is_indexed<T>;

  bool is_correct() const {
    const auto result = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), target);
    bool all_agree = true;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if constexpr (is_sum) {
        using std::abs;
        all_agree &= abs(result.data()[i] - expected[i]) <= tolerance[i];
      } else {
        all_agree &= result.data()[i] == expected[i];
      }
    }
    return all_agree;
  }
};

// Makes the trials of one problem. They keep it alive.
template <class Kernel>
class entrants {
  using problem_type = problem<Kernel>;
  using view_type = typename problem_type::view_type;
  using T = typename problem_type::T;

 public:
  explicit entrants(problem_type p) : problem_(std::make_shared<problem_type>(std::move(p))) {}

  const view_type& target() const { return problem_->target; }

  // `launch(kernel)` is timed.
  template <class Launch>
  trial by(const char* name, Launch launch) const {
    const auto run = [p = problem_, launch]() mutable {
      T start{};
      if constexpr (!problem_type::is_sum) start = floatomic::min_identity<T>();
      Kokkos::deep_copy(p->target, start);
      return seconds_of([&] { launch(p->kernel); });
    };
    return {name, problem_->updates, run, [p = problem_] { return p->is_correct(); }};
  }

  template <class Target>
  trial by_parallel_scatter(const char* name, Target scatter) const {
    return by(name, [scatter](const Kernel& kernel) {
      floatomic::parallel_scatter("bench", kernel.count, kernel, scatter);
    });
  }

  template <class Out>
  trial by_atomics(const char* name, Out out) const {
    return by(name, [out](const Kernel& kernel) { launch_on(kernel, out); });
  }

  trial by_kokkos_atomics() const {
    return by_atomics("Kokkos", kokkos_atomics<view_type>{target()});
  }

  // Duplicating on host threads where the copies fit our default bound, and otherwise atomic.
  trial by_best_scatter_view() const {
    namespace kx = Kokkos::Experimental;
    if constexpr (!on_gpu) {
      const std::size_t bytes =
          target().size() * sizeof(T) * static_cast<std::size_t>(space().concurrency());
      if (bytes <= floatomic::scatter_options{}.memory_bound) {
        return by_scatter_view<kx::ScatterDuplicated, kx::ScatterNonAtomic>();
      }
    }
    return by_scatter_view<kx::ScatterNonDuplicated, kx::ScatterAtomic>();
  }

 private:
  template <class Out>
  static void launch_on(const Kernel& kernel, const Out& out) {
    Kokkos::parallel_for("bench", kernel.count, with_output<Kernel, Out>{kernel, out});
  }

  // The ScatterView is made beforehand, as our target is; resetting and contributing are timed.
  template <class Duplication, class Contribution>
  trial by_scatter_view() const {
    namespace kx = Kokkos::Experimental;
    using operation = std::conditional_t<problem_type::is_sum, kx::ScatterSum, kx::ScatterMin>;
    kx::ScatterView<typename Kernel::data_type, typename view_type::array_layout,
                    space::device_type, operation, Duplication, Contribution>
        scatter(target());
    return by("ScatterView", [scatter, view = target()](const Kernel& kernel) mutable {
      scatter.reset_except(view);
      launch_on(kernel, scatter);
      scatter.contribute_into(view);
    });
  }

  std::shared_ptr<const problem_type> problem_;
};

// The problem is made when the cell runs.
template <class Make>
void add_race(const std::string& name, Make make) {
  using problem_type = decltype(make());
  using data_type = typename problem_type::view_type::data_type;
  using target_type = std::conditional_t<problem_type::is_sum, floatomic::ScatterSum<data_type>,
                                         floatomic::ScatterMin<data_type>>;
  add_cell(name, [make]() -> std::vector<trial> {
    const entrants enter(make());
    return {enter.by_parallel_scatter("parallel_scatter", target_type(enter.target())),
            enter.by_atomics("atomic_view", floatomic::atomic_view(enter.target())),
            enter.by_kokkos_atomics(), enter.by_best_scatter_view()};
  });
}

// Collects a serial result. A sum of n terms in any order is within n epsilons of their magnitudes;
// rounding errors mostly cancel, so the check asks for 8 sqrt(n).
template <class T>
class serial_sums {
 public:
  explicit serial_sums(std::size_t cells) : sums_(cells), magnitudes_(cells), counts_(cells) {}

  void add(std::size_t cell, T x) {
    using std::abs;
    sums_[cell] += x;
    magnitudes_[cell] += abs(x);
    ++counts_[cell];
  }

  template <class Kernel>
  problem<Kernel> for_kernel(const Kernel& kernel,
                             const typename problem<Kernel>::view_type& target) {
    using real = typename floatomic::detail::reals_of<T>::real;
    double updates = 0;
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      magnitudes_[i] *= 8 * std::sqrt(counts_[i]) * std::numeric_limits<real>::epsilon();
      updates += counts_[i];
    }
    return {kernel, updates, target, std::move(sums_), std::move(magnitudes_)};
  }

 private:
  std::vector<T> sums_;
  std::vector<double> magnitudes_;
  std::vector<int> counts_;
};

}  // namespace bench
