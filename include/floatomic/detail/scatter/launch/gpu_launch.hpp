// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/range_blocks.hpp>
#include <floatomic/detail/scatter/launch/search.hpp>
#include <floatomic/detail/scatter/launch/team_blocks.hpp>
#include <floatomic/detail/scatter/launch/tuner.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

// Runs a kernel in the way that its tuner picks: by Kokkos as it is, or in blocks that have scratch
// memory for the senders. For CUDA and HIP.
namespace floatomic::detail {

template <class Functor>
using counts_values = decltype(std::declval<const Functor&>().value_count);

// Launch bounds may leave no room for scratch memory, and the reduction of an array may need any
// amount of scratch memory.
template <bool Reduces, class Policy, class Functor, class... Results>
inline constexpr bool can_have_scratch =
    can_derive_from<Functor> && !compiles<names_scratch, Functor> &&
    !compiles<names_plain_scratch, Functor> &&
    std::is_same_v<typename Policy::launch_bounds, Kokkos::LaunchBounds<>> &&
    (!Reduces ||
     (is_numbered<Policy> && sizeof...(Results) > 0 &&
      reduced_bytes<Results...> <= tuning::gpu::widest_results_in_blocks &&
      !compiles<counts_values, Functor> && !(std::is_array_v<value_in<Results>> || ...)));

// For the report.
inline const char* obstacle_to(const kernel_facts& facts, way in_use) {
  if (in_use != way::folded && in_use != way::direct) return "";
  if (facts.points < tuning::gpu::points_for_a_choice) return "it has too few points to gain";
  if (!facts.arrays->may_wait) return "a team's updates must land at once; try ScatterDuplicated";
  if (facts.gpu.most_threads == 0) return "its policy or functor leaves us no scratch memory";
  return in_use == way::direct ? "its updates seldom meet, or take little of its time" : "";
}

// The search has found some arrays. `by_kokkos(functor)` runs the kernel under its own policy.
template <bool Reduces, class Policy, class Functor, class Space, class ByKokkos, class... Results>
void launch_on_gpu(const std::string& label, const Policy& policy, const Functor& functor,
                   scatter_search<Space>& search, const ByKokkos& by_kokkos,
                   [[maybe_unused]] Results&&... results) {
  static char this_kernel;
  const Space space = policy.space();
  kernel_facts& facts = search.kernel;
  const auto tune = [&](bool are_blocks_loaded, callback<const Functor&> in_blocks) {
    const auto run = [&](const kernel_plan& plan, callback<> start_clock) {
      search.plan = plan;
      const Functor planned = search.copy(functor);
      start_clock();
      search.around(
          [&] { plan.blocks.kind != sender::folded ? in_blocks(planned) : by_kokkos(planned); });
    };
    reported_call* const reported = is_reporting ? open_call : nullptr;
    if (reported != nullptr && reported->is_due_to_go_direct()) {
      reported->is_direct = true;
      return run(planner(facts, way::direct).plan(), [] {});
    }
    const way in_use = tuner<Space>::run(space, &this_kernel, label, facts, are_blocks_loaded, run);
    if (reported != nullptr) {
      reported->method = detail::method_name(facts_of(in_use).family);
      reported->obstacle = detail::obstacle_to(facts, in_use);
    }
  };

  if constexpr (has_teams<Policy>) {
    facts.team_threads = tuning::gpu::queue_threads;  // A guess, where it matters little.
    facts.points = std::int64_t{policy.league_size()} * facts.team_threads;
  } else {
    facts.points = detail::numbered(policy).size();
  }
  if constexpr (!can_have_scratch<Reduces, Policy, Functor, Results...>) {
    tune(false, by_kokkos);
  } else if constexpr (has_teams<Policy>) {
    const auto may_wait = [](const sent_array& array) { return array.may_wait; };
    // A tool may change the size of the teams after we have planned for it.
    if (facts.points == 0 || Kokkos::tune_internals() ||
        std::none_of(facts.arrays, facts.arrays + facts.array_count, may_wait))
      return tune(false, by_kokkos);
    const team_launcher<Policy, Functor> launcher(policy, functor);
    facts.gpu = launcher.gpu;
    facts.team_threads = std::max(1, launcher.threads());
    facts.points = std::int64_t{policy.league_size()} * facts.team_threads;
    tune(true, [&](const Functor& planned) { launcher.run(label, search.plan.blocks, planned); });
  } else {
    using kernel = block_kernel<Functor, numbered_type<Policy>, value_in<Results>...>;
    using launcher = block_launcher<Space, typename Policy::work_tag, kernel, Reduces>;
    // The blocks are counted in an int.
    constexpr std::int64_t most_points = std::int64_t{1} << 36;
    if (0 < facts.points && facts.points <= most_points && detail::leaves_blocks_open(policy))
      facts.gpu = launcher::facts(space);
    tune(launcher::loads_early, [&](const Functor& planned) {
      launcher::run(label, space, search.plan.blocks,
                    kernel({search.plan.blocks, detail::numbered(policy)}, planned),
                    std::forward<Results>(results)...);
    });
  }
}

}  // namespace floatomic::detail
