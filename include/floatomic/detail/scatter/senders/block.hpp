// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/queue.hpp>
#include <floatomic/detail/scatter/senders/tile.hpp>

#include <cstdint>

// The loop in which a GPU block runs its points of a range, between clearing and draining its
// senders' scratch memory. `Team` has the members of a Kokkos team.
namespace floatomic::detail {

// Calls `visit(point)` for this thread's points. `kind` is the plan's, but may be a constant.
template <class S, class Team, class Visit>
FLOATOMIC_INLINED void run_block(const block_plan& plan, sender kind, const Team& team,
                                 Visit visit) {
  using P = active_primitives<S>;
  const auto for_each_part = [&](auto use) {
    FLOATOMIC_UNROLL
    for (const block_plan::part& part : plan.parts) {
      if (part.how.kind == kind) use(part);
    }
  };
  const auto thread = static_cast<std::uint32_t>(team.team_rank());
  const auto own_queue = [](const block_plan::part& part) -> queue_header& {
    return detail::own_queue<S>(part.distance, part.bytes / (4 * queue_threads));
  };
  const auto header_of = [](const block_plan::part& part) -> tile_header& {
    return detail::tile_at<S>(detail::place_of_part<S>(part.distance));
  };
  if (kind == sender::queue) {
    for_each_part([&](const block_plan::part& part) { own_queue(part).taken = 0; });
  } else {
    team.team_barrier();  // Kokkos may have run another team in this block.
    for_each_part([&](const block_plan::part& part) {
      auto* const units = reinterpret_cast<word128*>(&header_of(part));
      if (thread == 0) header_of(part).format = part.tile;
      FLOATOMIC_KEEP_ROLLED
      for (std::uint32_t i = thread + 1; i < part.bytes / scratch_unit;
           i += static_cast<std::uint32_t>(plan.threads))
        units[i] = {};
    });
    team.team_barrier();
  }

  std::int64_t point = team.league_rank() * plan.spacing + std::int64_t{thread} * plan.run;
  FLOATOMIC_KEEP_ROLLED
  for (int left = plan.rounds * plan.run; left > 0;) {
    if (point < plan.points) visit(point);
    point += (--left & (plan.run - 1)) != 0 ? 1 : plan.step - (plan.run - 1);
    // Or lanes whose points take less time would run ahead for good. Our blocks have whole warps.
    P::lanes::sync(~typename P::lanes::mask{0});
  }

  if (kind == sender::queue) {
    for_each_part([&](const block_plan::part& part) {
      const queue_header& own = own_queue(part);
      if (own.taken > 0) detail::from_bytes<drain_function>(own.drain)(part.how.word, part.array);
    });
  } else {
    team.team_barrier();
    for_each_part([&](const block_plan::part& part) {
      if (const auto drain = header_of(part).drain) drain(part.how.word, part.array);
    });
  }
}

}  // namespace floatomic::detail
