// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/blocks/launchers.hpp>
#include <floatomic/kokkos/scatter/cost_model.hpp>
#include <floatomic/kokkos/scatter/host/thread_count.hpp>
#include <floatomic/kokkos/scatter/kernels.hpp>
#include <floatomic/kokkos/scatter/phases.hpp>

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
    (jobs.begin(methods[i++]), ...);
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
    (jobs.begin(scatter_method::atomics), ...);
    // A team's scratch memory is the user's, and a wide reduction needs it too.
    constexpr bool may_use_scratch =
        is_numbered<Execution> && (sizeof(typename Reducers::value_type) + ... + 0) <= 256;
    if constexpr (may_use_scratch) {
      return plan_and_run(jobs...);
    } else {
      detail::run_phases([&](const auto&... lenders) { launch_calls<false>(lenders...); }, jobs...);
      return scatter_method::atomics;
    }
  }

 private:
  // Only a policy that is_numbered has a Range.
  template <class Range, class... Lenders>
  using block_kernel_for = block_kernel<Functor, Range, type_list<Lenders...>, values>;
  template <class Range, class... Lenders>
  using launcher_for =
      block_launcher<space_type, block_kernel_for<Range, Lenders...>, (sizeof...(Reducers) > 0)>;

  template <class First, class... Others>
  scatter_method plan_and_run(First& first, Others&... others) const {
    const space_type space = execution_.space();
    const std::int64_t calls = detail::numbered(execution_).size();
    const std::array targets = {first.facts(), others.facts()...};
    using launcher =
        launcher_for<numbered_type<Execution>, typename First::lender, typename Others::lender...>;
    const gpu_facts gpu = launcher::facts(space);
    auto plan = block_planner(targets, gpu, calls, daring::safe).plan();
    const auto run = [&] {
      detail::run_phases([&](const auto&... lenders) { launch_plan(plan, lenders...); }, first,
                         others...);
    };
    const auto bold =
        calls < calls_worth_daring ? plan : block_planner(targets, gpu, calls, daring::bold).plan();
    const auto learner =
        bold.scratch_bytes != plan.scratch_bytes ? first.learner().take() : nullptr;
    if (learner) {
      static char this_kernel;
      learner->run(space, &this_kernel, calls, launcher::loads_early, [&](daring dares) {
        if (dares == daring::bold) plan = bold;
        run();
      });
      return plan.uses[0].method();
    }
    run();
    return plan.uses[0].method();
  }

  template <class Plan, class... Lenders>
  void launch_plan(const Plan& plan, const Lenders&... lenders) const {
    if (plan.scratch_bytes == 0) return launch_calls<false>(lenders...);
    using kernel_type = block_kernel_for<numbered_type<Execution>, Lenders...>;
    const auto range = detail::numbered(execution_);
    std::size_t i = 0;
    const kernel_type kernel{
        {},
        functor_,
        decltype(kernel_type::shares){detail::share_of(lenders, plan.uses[i++])...},
        range,
        block_walk(plan, range.size())};
    std::apply(
        [&](const Reducers&... each) {
          launcher_for<numbered_type<Execution>, Lenders...>::run(label_, execution_.space(), plan,
                                                                  kernel, each...);
        },
        reducers_);
  }

  void refuse_plain(const target_facts& target) const {
    if (target.asked != scatter_method::plain) return;
    throw std::invalid_argument(
        "floatomic: scatter '" + label_ +
        "' runs on several threads, where the plain method would lose updates; use automatic");
  }

  template <class Policy, class Kernel>
  void launch(const Policy& policy, const Kernel& kernel) const {
    std::apply(
        [&](const Reducers&... each) { detail::launch_by_kokkos(label_, policy, kernel, each...); },
        reducers_);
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

  const std::string& label_;
  const Execution& execution_;
  const Functor& functor_;
  std::tuple<Reducers...> reducers_;
};

}  // namespace floatomic::detail
