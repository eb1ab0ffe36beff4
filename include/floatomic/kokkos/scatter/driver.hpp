// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/cost_model.hpp>
#include <floatomic/kokkos/scatter/kernels.hpp>
#include <floatomic/kokkos/scatter/phases.hpp>
#include <floatomic/kokkos/scatter/reproducible_overloads.hpp>
#include <floatomic/kokkos/scatter/thread_count.hpp>

#include <array>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <tuple>

// Runs one call of parallel_scatter, for any targets and reducers: it asks the cost model for each
// target's method, picks the kernel that suits those, and launches it between the jobs' phases.
namespace floatomic::detail {

template <class Execution, class Functor, class... Reducers>
class scatter_driver {
  using space_type = typename Execution::execution_space;
  using values = type_list<typename Reducers::value_type...>;

 public:
  scatter_driver(const std::string& label, const Execution& execution, const Functor& functor,
                 const Reducers&... reducers)
      : label_(label), execution_(execution), functor_(functor), reducers_(reducers...) {}

  // Gives the first job's method.
  template <class... Jobs>
  scatter_method run(Jobs&&... jobs) const {
    if constexpr (runs_on_host<space_type>) {
      return run_on_threads(jobs...);
    } else {
      return run_on_blocks(jobs...);
    }
  }

  template <class... Jobs>
  scatter_method run_on_threads(Jobs&... jobs) const {
    const thread_count threads = detail::count_threads(space_type(execution_.space()));
    host_facts host{threads.expected, threads.expected == 1 && threads.is_limit, {}};
    if constexpr (is_numbered<Execution>) host.calls = detail::numbered(execution_).size();
    if (threads.expected > 1) (refuse_plain(jobs.facts()), ...);

    const std::array methods = {detail::choose_on_host(jobs.facts(), host)...};
    std::size_t i = 0;
    (jobs.begin(methods[i++], 0), ...);
    detail::run_phases(
        [&](const auto&... lenders) {
          if constexpr (is_static_range<Execution>) {
            launch_shares(threads.expected, lenders...);
          } else {
            launch_calls<true>(lenders...);
          }
        },
        jobs...);
    return methods[0];
  }

  template <class... Jobs>
  scatter_method run_on_blocks(Jobs&... jobs) const {
    (refuse_plain(jobs.facts()), ...);
    // Kokkos' reductions use the scratch memory themselves, and a team's is the user's.
    constexpr bool may_use_blocks = is_numbered<Execution> && sizeof...(Reducers) == 0 &&
                                    (Jobs::lender::cells::has_routes || ...);
    block_plan<sizeof...(Jobs)> plan;
    if constexpr (may_use_blocks) plan = plan_blocks(jobs...);
    const auto method_of = [&](std::size_t i) {
      return plan.copies[i] > 0 ? scatter_method::private_copies : scatter_method::atomics;
    };
    std::size_t i = 0;
    ((jobs.begin(method_of(i), plan.copies[i]), ++i), ...);
    detail::run_phases(
        [&](const auto&... lenders) {
          if constexpr (may_use_blocks) {
            if (plan.scratch_bytes > 0) {
              return launch(teams(plan.blocks, plan.threads, plan.scratch_bytes),
                            make_block_kernel(lenders...));
            }
          }
          launch_calls<false>(lenders...);
        },
        jobs...);
    return method_of(0);
  }

 private:
  using team_policy = Kokkos::TeamPolicy<space_type>;

  void refuse_plain(const target_facts& target) const {
    if (target.asked != scatter_method::plain) return;
    throw std::invalid_argument(
        "floatomic: scatter '" + label_ +
        "' runs on several threads, where the plain method would lose updates; use automatic");
  }

  template <class Policy, class Kernel>
  void launch(const Policy& policy, const Kernel& kernel) const {
    if constexpr (sizeof...(Reducers) == 0) {
      Kokkos::parallel_for(label_, policy, kernel);
    } else {
      std::apply(
          [&](const Reducers&... each) {
            Kokkos::parallel_reduce(label_, policy, kernel, each...);
          },
          reducers_);
    }
  }

  template <bool OnHost, class... Lenders>
  void launch_calls(const Lenders&... lenders) const {
    using plain = call_kernel<Functor, type_list<Lenders...>, values, OnHost>;
    using kernel =
        std::conditional_t<compiles<asks_for_scratch, Functor>, with_scratch_request<plain>, plain>;
    launch(execution_, kernel{plain{{}, functor_, bundle<Lenders...>(lenders...)}});
  }

  template <class... Lenders>
  void launch_shares(int shares, const Lenders&... lenders) const {
    using kernel = share_kernel<Functor, numbered_type<Execution>, type_list<Lenders...>, values>;
    launch(
        long_range<space_type>(execution_.space(), 0, shares),
        kernel{{}, functor_, bundle<Lenders...>(lenders...), detail::numbered(execution_), shares});
  }

  team_policy teams(int blocks, int threads, std::size_t scratch_bytes) const {
    return team_policy(execution_.space(), blocks, threads)
        .set_scratch_size(0, Kokkos::PerTeam(static_cast<int>(scratch_bytes)));
  }

  template <class... Lenders>
  auto make_block_kernel(const Lenders&... lenders) const {
    const auto range = detail::numbered(execution_);
    return block_kernel<typename team_policy::member_type, Functor, numbered_type<Execution>,
                        Lenders...>{functor_, bundle<Lenders...>(lenders...), range, range.size()};
  }

  template <class... Jobs>
  auto plan_blocks(const Jobs&... jobs) const {
    const gpu_facts gpu{detail::numbered(execution_).size(),
                        space_type(execution_.space()).concurrency(),
                        static_cast<std::size_t>(team_policy::scratch_size_max(0))};
    return detail::choose_on_gpu(
        std::array<target_facts, sizeof...(Jobs)>{jobs.facts()...}, gpu, [&](std::size_t bytes) {
          return teams(1, 1, bytes)
              .team_size_max(make_block_kernel(jobs.lender_for(pass::last)...),
                             Kokkos::ParallelForTag());
        });
  }

  const std::string& label_;
  const Execution& execution_;
  const Functor& functor_;
  std::tuple<Reducers...> reducers_;
};

}  // namespace floatomic::detail
