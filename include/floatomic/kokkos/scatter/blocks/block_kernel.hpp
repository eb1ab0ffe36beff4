// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/blocks/block_share.hpp>
#include <floatomic/kokkos/scatter/kernels.hpp>

#include <cstddef>
#include <cstdint>
#include <tuple>

// The kernel in which a GPU block runs many points of a range, between the phases of its targets'
// scratch memory.
namespace floatomic::detail {

// Block b begins at point b * spacing. In each round its threads take neighbouring points, and then
// move on by `step`.
struct block_walk {
  std::int64_t points, spacing, step;
  int rounds;
  bool has_cache;
  std::size_t scratch_bytes;

  // A cache wants a block's points to be neighbours. Copies do not care, and so their blocks take
  // turns, which shares out a range whose points differ in cost.
  template <std::size_t Targets>
  block_walk(const block_plan<Targets>& plan, std::int64_t all_points)
      : points(all_points),
        spacing(plan.threads),
        step(spacing * plan.blocks),
        rounds(static_cast<int>((points + step - 1) / step)),
        has_cache(plan.has_cache()),
        scratch_bytes(plan.scratch_bytes) {
    if (!has_cache) return;
    step = plan.threads;
    spacing = step * rounds;
  }
};

template <class Functor, class Range, class Lenders, class Values>
struct block_kernel;

template <class Functor, class Range, class... Lenders, class... Values>
struct block_kernel<Functor, Range, type_list<Lenders...>, type_list<Values...>>
    : names_value_type<Values...> {
  Functor functor;
  bundle<decltype(detail::share_of(std::declval<Lenders>(), {}))...> shares;
  Range range;
  block_walk walk;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Values&... values) const {
    auto* scratch = static_cast<char*>(team.team_shmem().get_shmem(walk.scratch_bytes));
    if constexpr (alignment > alignof(double))
      scratch += (0 - reinterpret_cast<std::uintptr_t>(scratch)) & (alignment - 1);
    shares.apply([&](const auto&... each) { run(team, scratch, values..., each...); });
  }

 private:
  // A plan leaves room for this.
  static constexpr std::size_t alignment =
      alignof(std::tuple<typename Lenders::accessor::value_type...>);

  template <class Team, class... Shares>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Team& team, char* scratch, Values&... values,
                                       const Shares&... each) const {
    const int thread = team.team_rank();
    const auto call = [&](std::int64_t point, const typename Lenders::accessor&... accessors) {
      range.call(functor, point, accessors..., values...);
    };
    (each.begin(team, scratch), ...);
    team.team_barrier();

    // A look at the caches takes barriers, so looks grow rare while they find nothing to do.
    constexpr int longest_pause = 16;
    std::int64_t point = team.league_rank() * walk.spacing + thread;
    for (int left = walk.rounds, pause = walk.has_cache ? 1 : left; left > 0;) {
      const int next_look = left > pause ? left - pause : 0;
      FLOATOMIC_KEEP_ROLLED
      for (; left > next_look; --left) {
        // The accessors release their rows here, before any barrier.
        if (point < walk.points)
          call(point,
               typename Lenders::accessor(each.lend(thread, scratch, sizeof...(Shares) == 1))...);
        point += walk.step;
      }
      team.team_barrier();
      const bool drains = left == 0 || (each.is_stale(scratch) || ...);
      if (drains) (each.drain(team, scratch), ...);
      if (left == 0) break;
      team.team_barrier();
      if (drains) {
        (each.forget_keys(team, scratch), ...);
        team.team_barrier();
      }
      pause = drains ? (pause + 1) / 2 : pause < longest_pause ? 2 * pause : pause;
    }
    (each.finish(team, scratch), ...);
    team.team_barrier();  // Kokkos may give this block another team's work straight away.
  }
};

}  // namespace floatomic::detail
