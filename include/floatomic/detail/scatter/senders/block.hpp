// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/queue.hpp>
#include <floatomic/detail/scatter/senders/tile.hpp>

#include <cstdint>

// What a GPU block does around a kernel's own code: it clears its senders' scratch memory before,
// and drains it after. `Team` has the members of a Kokkos team. `kind` is the plan's, but may be a
// constant.
namespace floatomic::detail {

template <class S, class Team, class Work>
FLOATOMIC_INLINED void with_senders(const block_plan& plan, sender kind, const Team& team,
                                    Work work) {
  using P = active_primitives<S>;
  using part = block_plan::part;
  const auto for_each_part = [&](auto use) {
    FLOATOMIC_UNROLL
    for (const part& one : plan.parts) {
      if (one.how.kind == kind) use(one);
    }
  };
  const auto own_queue = [](const part& one) -> queue_header& {
    return detail::queue_at<S>(detail::place_of_queue<S>(one.distance, one.queue_words));
  };
  const auto header_of = [](const part& one) -> tile_header& {
    return detail::tile_at<S>(detail::place_of_part<S>(one.distance));
  };

  if (kind == sender::queue) {
    for_each_part([&](const part& one) { own_queue(one).taken = 0; });
  } else if (kind == sender::tile) {
    team.team_barrier();  // Kokkos may have run another team in this block.
    for_each_part([&](const part& one) {
      const auto thread = static_cast<std::uint32_t>(P::thread_in_block());
      auto* const units = reinterpret_cast<word128*>(&header_of(one));
      if (thread == 0) {
        // Word by word, or nvcc copies bytes.
        const auto words = detail::from_bytes<pack<word64, sizeof(tile_header) / 8>>(
            tile_header{one.tile, one.array, nullptr, one.bytes});
        for (std::size_t i = 0; i < sizeof(tile_header) / 8; ++i)
          reinterpret_cast<word64*>(units)[i] = words.at[i];
      }
      FLOATOMIC_KEEP_ROLLED
      for (std::uint32_t i = thread + sizeof(tile_header) / scratch_unit;
           i < one.bytes / scratch_unit; i += static_cast<std::uint32_t>(plan.threads))
        units[i] = {};
    });
    team.team_barrier();
  }

  work();

  if (kind == sender::queue) {
    for_each_part([&](const part& one) {
      const queue_header& own = own_queue(one);
      if (own.taken > 0) detail::from_bytes<drain_function>(own.drain)(one.how.word, one.array);
    });
  } else if (kind == sender::tile) {
    team.team_barrier();
    for_each_part([&](const part& one) {
      if (const auto drain = header_of(one).drain) drain(one.how.word, one.array);
    });
  }
}

// For a block of whole warps that runs a range. Calls `visit(point)` for this thread's points.
// If it is known to have only one, the lack of a loop saves the kernel many registers.
template <class S, bool HasOnePoint = false, class Team, class Visit>
FLOATOMIC_INLINED void run_block(const block_plan& plan, sender kind, const Team& team,
                                 Visit visit) {
  using P = active_primitives<S>;
  detail::with_senders<S>(plan, kind, team, [&] {
    std::int64_t point =
        team.league_rank() * plan.spacing + std::int64_t{P::thread_in_block()} * plan.run;
    FLOATOMIC_KEEP_ROLLED
    for (int left = plan.rounds * plan.run; HasOnePoint || left > 0;) {
      if (point < plan.points) visit(point);
      point += (--left & (plan.run - 1)) != 0 ? 1 : plan.step - (plan.run - 1);
      // Or lanes whose points take less time would run ahead for good.
      P::lanes::sync(~typename P::lanes::mask{0});
      if (HasOnePoint) break;
    }
  });
}

}  // namespace floatomic::detail
