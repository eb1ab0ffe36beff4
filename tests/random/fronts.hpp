// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "kokkos/support.hpp"
#include "random/trial.hpp"

#include <floatomic/scatter_view.hpp>

#include <algorithm>
#include <string>
#include <type_traits>
#include <vector>

// Runs a random case through every way of scattering, beside a serial loop.
namespace random_kernels {

namespace ke = Kokkos::Experimental;

// The accessor of the serial loop.
template <class View>
struct serial_cells {
  struct element {
    using T = typename View::value_type;
    T* cell;

    KOKKOS_FUNCTION void operator+=(T x) const { *cell += x; }
    KOKKOS_FUNCTION void operator-=(T x) const { *cell -= x; }
    KOKKOS_FUNCTION void max(T x) const { *cell = x > *cell ? x : *cell; }
  };
  View view;

  template <class... Indices>
  KOKKOS_FUNCTION element operator()(Indices... indices) const {
    return {&view(indices...)};
  }
};

// That of the serial loop for reproducible sums, which has one beside each cell of the memory.
template <class View>
struct serial_sums {
  View view;
  fa::local_sum<typename View::value_type>* sums;

  struct element {
    fa::local_sum<typename View::value_type>* sum;
    KOKKOS_FUNCTION void operator+=(typename View::value_type x) const { *sum += x; }
  };

  template <class... Indices>
  KOKKOS_FUNCTION element operator()(Indices... indices) const {
    return {sums + (&view(indices...) - view.data())};
  }
};

// Calls the functions that return the old value, which the other fronts never do.
template <class View>
struct fetching_cells {
  struct element {
    using T = typename View::value_type;
    T* cell;

    KOKKOS_FUNCTION void operator+=(T x) const { fa::atomic_fetch_add(cell, x); }
    KOKKOS_FUNCTION void operator-=(T x) const { fa::atomic_fetch_sub(cell, x); }
    KOKKOS_FUNCTION void max(T x) const { fa::atomic_fetch_max(cell, x); }
  };
  View view;

  KOKKOS_FUNCTION const fetching_cells& access() const { return *this; }
  template <class... Indices>
  KOKKOS_FUNCTION element operator()(Indices... indices) const {
    return {&view(indices...)};
  }
};

template <class Kernel, class Scatter>
struct with_access {
  Kernel kernel;
  Scatter scatter;

  KOKKOS_FUNCTION void operator()(int point) const { kernel(point, scatter.access()); }
  KOKKOS_FUNCTION void operator()(int i, int j, int k) const { kernel(i, j, k, scatter.access()); }
  KOKKOS_FUNCTION void operator()(const typename Kernel::team& member) const {
    kernel(member, scatter.access());
  }
};

template <class DataType, class Layout, bool IsMax = false>
class fronts {
  using view_type = Kokkos::View<DataType, Layout>;
  using T = typename view_type::value_type;
  static constexpr int rank = fa::detail::data_type_parts<DataType>::rank;
  using kernel_type = kernel<T, rank, IsMax ? terms::maxima : terms::exact>;
  using rough_kernel = kernel<T, rank, terms::rough>;
  static constexpr bool has_reproducible = !IsMax && std::is_floating_point_v<T>;
  using operation = std::conditional_t<IsMax, ke::ScatterMax, ke::ScatterSum>;
  using target = std::conditional_t<IsMax, fa::ScatterMax<DataType>, fa::ScatterSum<DataType>>;

 public:
  static void expect_all_to_agree() {
    for_each_trial(static_cast<int>(std::extent_v<DataType>),
                   [](const trial& drawn) { fronts(drawn).run(); });
  }

 private:
  // The cells between those of a strided View must stay as they are, too.
  explicit fronts(const trial& drawn)
      : drawn_(drawn),
        memory_("memory", view_type(nullptr, layout()).span()),
        view_(memory_.data(), layout()) {
    for (std::size_t i = 0; i < memory_.size(); ++i) start_.push_back(static_cast<T>(i % 5));
    expected_ = start_;
    using on_host = Kokkos::View<DataType, Layout, Kokkos::AnonymousSpace, Kokkos::MemoryUnmanaged>;
    const serial_cells<on_host> cells{on_host(expected_.data(), layout())};
    for (int step = 0; step < drawn.steps; ++step) {
      const auto serial = kernel_for<kernel_type>(step);
      for (int point = 0; point < drawn.work.points; ++point) serial(point, cells);
    }
    if constexpr (has_reproducible) {
      expected_bits_ = start_;
      for (int step = 0; step < drawn.steps; ++step) {
        std::vector<fa::local_sum<T>> sums(start_.size());
        const auto serial = kernel_for<rough_kernel>(step);
        for (int point = 0; point < drawn.work.points; ++point)
          serial(point, serial_sums<on_host>{cells.view, sums.data()});
        unsigned errors = 0;
        for (std::size_t i = 0; i < sums.size(); ++i)
          expected_bits_[i] =
              fa::detail::sum_members::at(sums[i], 0).whole().added_to(expected_bits_[i], errors);
      }
    }
  }

  void run() const {
    expect("atomic_fetch",
           [&](const kernel_type& k) { by_kokkos(k, fetching_cells<view_type>{view_}); });
    expect("atomic_view", [&](const kernel_type& k) { by_kokkos(k, fa::atomic_view(view_)); });
    expect_scatter_view<operation, ke::ScatterNonDuplicated>("a ScatterView in place");
    expect_scatter_view<operation, ke::ScatterDuplicated>("a duplicated ScatterView");

    using fa::scatter_method;
    for (const scatter_method method :
         {scatter_method::automatic, scatter_method::atomics, scatter_method::private_copies,
          scatter_method::private_pages}) {
      SCOPED_TRACE(static_cast<int>(method));
      expect_target("parallel_scatter", target(view_, {method}));
    }
    if constexpr (has_reproducible) {
      expect_scatter_view<fa::ScatterReproducible, ke::ScatterDuplicated, rough_kernel>(
          "ScatterReproducible");
      using reproducible = fa::ScatterReproducibleSum<DataType>;
      expect_target<rough_kernel>("ScatterReproducibleSum", drawn_.choice % 2 == 0
                                                                ? reproducible(view_)
                                                                : reproducible(view_, 0x1p100));
    }
  }

  // It is kept from step to step, or made anew for each. The steps take either launch.
  template <class Op, class Duplication, class Kernel = kernel_type>
  void expect_scatter_view(const char* name) const {
    auto scatter = fa::create_scatter_view<Op, Duplication, ke::ScatterAtomic>(view_);
    expect<Kernel>(name, [&](const Kernel& k) {
      if (drawn_.choice % 3 == 0)
        scatter = fa::create_scatter_view<Op, Duplication, ke::ScatterAtomic>(view_);
      scatter.reset_except(view_);
      if (k.work.seed % 3 == 0) {
        by_kokkos(k, scatter);
      } else {
        with_policy([&](const auto& policy) {
          fa::parallel_for(pinned_for(k.work), policy,
                           with_access<Kernel, decltype(scatter)>{k, scatter});
        });
      }
      fa::contribute(view_, scatter);
    });
  }

  template <class Kernel = kernel_type, class Target>
  void expect_target(const char* name, const Target& kept) const {
    expect<Kernel>(name, [&](const Kernel& k) {
      with_policy(
          [&](const auto& policy) { fa::parallel_scatter(pinned_for(k.work), policy, k, kept); });
    });
  }

  // A label whose kernels take one of a GPU's ways, or now and then choose for themselves.
  static std::string pinned_for(const body& work) {
    namespace detail = fa::detail;
    const auto number = static_cast<int>(mixed(work.seed) % (detail::way_count + 3));
    const auto taken = static_cast<detail::way>(number);
    detail::pins.set("random", number < detail::way_count ? detail::only(taken) : detail::all_ways);
    return "random";
  }

  template <class Kernel = kernel_type, class Step>
  void expect(const char* name, Step take_step) const {
    Kokkos::deep_copy(memory_, kokkos_test::upload(start_));
    for (int step = 0; step < drawn_.steps; ++step) {
      if (std::is_same_v<Kernel, rough_kernel>) litter_scratch_memory();
      take_step(kernel_for<Kernel>(step));
    }
    const std::vector<T> found = kokkos_test::download(memory_);
    const auto& wanted = std::is_same_v<Kernel, rough_kernel> ? expected_bits_ : expected_;
    const auto [wrong, right] = std::mismatch(found.begin(), found.end(), wanted.begin());
    EXPECT_TRUE(wrong == found.end()) << name << " leaves " << *wrong << " instead of " << *right
                                      << " in cell " << wrong - found.begin();
  }

  template <class Kernel, class Scatter>
  void by_kokkos(const Kernel& k, const Scatter& scatter) const {
    with_policy([&](const auto& policy) {
      Kokkos::parallel_for(policy, with_access<Kernel, Scatter>{k, scatter});
    });
  }

  template <class Launch>
  void with_policy(Launch launch) const {
    const int lines = (drawn_.work.points + drawn_.inner - 1) / drawn_.inner;
    if (drawn_.policy == policy_kind::range) {
      launch(Kokkos::RangePolicy<Kokkos::IndexType<int>>(0, drawn_.work.points));
    } else if (drawn_.policy == policy_kind::tiles) {
      using cube = Kokkos::MDRangePolicy<Kokkos::Rank<3>, Kokkos::IndexType<int>>;
      const int pairs = lines / 2 + 1;
      launch(drawn_.outer % 2 == 0 ? cube({0, 0, 0}, {pairs, drawn_.inner, 2})
                                   : cube({0, 0, 0}, {pairs, drawn_.inner, 2},
                                          {1 + drawn_.outer % 8, 1 + drawn_.team_size % 16, 2}));
    } else {
      launch(
          Kokkos::TeamPolicy<>(lines / drawn_.outer + 1, drawn_.team_size, drawn_.vector_length));
    }
  }

  template <class Kernel>
  Kernel kernel_for(int step) const {
    Kernel made{drawn_.work, drawn_.first_extent, drawn_.inner, drawn_.outer};
    made.work.seed += static_cast<std::uint64_t>(step);
    return made;
  }

  Layout layout() const {
    const body& work = drawn_.work;
    const int of_rank[][3] = {{work.rows * work.columns},
                              {work.rows, work.columns},
                              {drawn_.first_extent, work.rows / drawn_.first_extent, work.columns}};
    Layout made;
    [[maybe_unused]] std::size_t stride = 1;
    for (int step = 0; step < rank; ++step) {
      const int d = drawn_.is_last_fastest ? rank - 1 - step : step;
      made.dimension[d] = static_cast<std::size_t>(of_rank[rank - 1][d]);
      if constexpr (std::is_same_v<Layout, Kokkos::LayoutStride>) {
        made.stride[d] = stride + static_cast<std::size_t>(drawn_.gaps[d]);
        stride = made.stride[d] * made.dimension[d];
      }
    }
    return made;
  }

  const trial& drawn_;
  Kokkos::View<T*> memory_;
  view_type view_;
  std::vector<T> start_, expected_, expected_bits_;
};

}  // namespace random_kernels
