// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/adaptor.hpp>
#include <floatomic/detail/scatter/launch/planner.hpp>
#include <floatomic/detail/scatter/senders/block.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <string>

// Gives a user's own teams scratch memory for the senders, after any that they asked for. For CUDA
// and HIP. Kokkos documents no way to read a policy's vector length, or to fix its team size.
namespace floatomic::detail {

template <class Functor>
struct team_kernel : block_plan, adaptor<Functor> {
  team_kernel(const block_plan& plan, const Functor& functor)
      : block_plan(plan), adaptor<Functor>(functor) {}

  // The team may follow a tag.
  template <class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] Arguments&&... arguments) const {
#if defined(FLOATOMIC_PASS_GPU)
    const block_plan& plan = *this;
    detail::with_senders<settings<>>(
        plan, plan.kind, detail::argument<sizeof...(Arguments) - 1>(arguments...),
        [&] { detail::call_functor(this->users_functor(), arguments...); });
#endif
  }
};

template <class Policy, class Functor>
class team_launcher {
 public:
  // The teams keep the size that Kokkos would give them without us.
  team_launcher(const Policy& policy, const Functor& functor) : teams_(policy) {
    if (policy.team_size() < 0) {
      teams_.impl_set_team_size(static_cast<std::size_t>(
          policy.team_size_recommended(functor, Kokkos::ParallelForTag())));
    }
    const int most =
        teams_.team_size_max(team_kernel<Functor>({}, functor), Kokkos::ParallelForTag());
    const auto room = static_cast<std::size_t>(Policy::scratch_size_max(0));
    if (teams_.team_size() > 0 && teams_.team_size() <= most) {
      gpu = {threads(), room - std::min(room, users_bytes() + scratch_unit), 1,
             typename Policy::execution_space(policy.space()).concurrency(),
             std::numeric_limits<std::size_t>::max()};
    }
  }

  gpu_facts gpu;

  int threads() const { return teams_.team_size() * teams_.impl_vector_length(); }

  void run(const std::string& label, const block_plan& plan, const Functor& functor) const {
    Policy teams = teams_;
    teams.set_scratch_size(0, Kokkos::PerTeam(users_bytes() + plan.scratch_bytes + scratch_unit),
                           Kokkos::PerThread(0));
    Kokkos::parallel_for(label, teams, team_kernel<Functor>(plan, functor));
  }

 private:
  std::size_t users_bytes() const { return static_cast<std::size_t>(teams_.scratch_size(0)); }

  Policy teams_;
};

}  // namespace floatomic::detail
