// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/tile.hpp>

#include <cstdint>

// The loop in which a GPU block runs many points of a range, between clearing and draining its
// tiles. `Team` has the members of a Kokkos team.
namespace floatomic::detail {

enum class tile_step { clear, drain_hashed, forget_keys, drain_all, ask_if_stale };

template <class Tile>
FLOATOMIC_FUNCTION bool take_step(const Tile& tile, tile_step step, std::uint32_t thread,
                                  std::uint32_t threads) {
  if (step == tile_step::ask_if_stale) return tile.is_stale();
  if (step == tile_step::clear) {
    tile.clear(thread, threads);
  } else if (step == tile_step::forget_keys) {
    tile.forget_keys(thread, threads);
  } else {
    tile.drain(thread, threads);
  }
  return false;
}

// Takes the step in one tile, and says whether that is stale. All kernels share this code.
template <class S>
__attribute__((noinline)) FLOATOMIC_FUNCTION bool step_tile(std::uint32_t distance, tile_step step,
                                                            std::uint32_t thread,
                                                            std::uint32_t threads) {
  const tile_layout* const layout = detail::tile_at<S>(distance);
  if (layout->is_dense() && step == tile_step::drain_hashed) return false;
  switch (layout->kind) {
    case number_kind::real32: return take_step(tile<float, S>(distance), step, thread, threads);
    case number_kind::real64: return take_step(tile<double, S>(distance), step, thread, threads);
    case number_kind::integer32:
      return take_step(tile<std::uint32_t, S>(distance), step, thread, threads);
    default: return take_step(tile<word64, S>(distance), step, thread, threads);
  }
}

// Calls `visit(point)` for this thread's points. It must hold no update back when it returns.
template <class S, class Team, class Visit>
FLOATOMIC_INLINED void run_tiled_block(const block_plan& plan, const Team& team, Visit visit) {
  const auto thread = static_cast<std::uint32_t>(team.team_rank());
  const auto step_all = [&](tile_step step) {
    bool is_stale = false;
    FLOATOMIC_UNROLL
    for (int i = 0; i < most_tiles; ++i) {
      if (i < plan.tile_count)
        is_stale |= detail::step_tile<S>(plan.tiles[i].distance, step, thread,
                                         static_cast<std::uint32_t>(plan.threads));
    }
    team.team_barrier();
    return is_stale;
  };
  FLOATOMIC_UNROLL
  for (int i = 0; i < most_tiles; ++i) {
    if (i < plan.tile_count && thread == 0)
      *detail::tile_at<S>(plan.tiles[i].distance) = plan.tiles[i];
  }
  team.team_barrier();
  step_all(tile_step::clear);

  // A look at the tiles takes barriers, so looks grow rare while they find nothing to do.
  constexpr int longest_pause = 16;
  std::int64_t point = team.league_rank() * plan.spacing + thread;
  for (int left = plan.rounds, pause = plan.has_hashed ? 1 : left;;) {
    const int next_look = left > pause ? left - pause : 0;
    FLOATOMIC_KEEP_ROLLED
    for (; left > next_look; --left) {
      if (point < plan.points) visit(point);
      point += plan.step;
    }
    team.team_barrier();
    if (left == 0) break;
    if (step_all(tile_step::ask_if_stale)) {
      step_all(tile_step::drain_hashed);
      step_all(tile_step::forget_keys);
      pause = (pause + 1) / 2;
    } else if (pause < longest_pause) {
      pause *= 2;
    }
  }
  step_all(tile_step::drain_all);
}

}  // namespace floatomic::detail
