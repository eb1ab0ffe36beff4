// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/planner.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

// Chooses a kernel's way (methods.hpp), by how long its earlier calls took.
//
// Problem. What pays depends on the indices, which only the kernel sees, and which change as a
// simulation runs.
//
// Idea. In a *round*, each promising way gets one call, and the quickest so far is the one in use.
// Then go on timing that. When its time moves, the input has changed, so start another round. Times
// arrive late, since nothing waits for them, and until one does the way in use stays.
//
// Cost. The trials that lose. A round waits until the last one's loss is a small part of the time
// since, and a change that brought no clear winner doubles the number of changes that it waits for.
namespace floatomic::detail {

struct first_choice {
  way taken;
  ways allowed;  // Later. There may be no other, if a trial could not pay for itself.
};

// What sizes alone say.
inline first_choice first_way(const kernel_facts& kernel, ways allowed) {
  const bool is_small = kernel.points < tuning::gpu::points_for_a_choice;
  if (allowed == all_ways && is_small) return {way::folded, only(way::folded)};
  if ((allowed & only(way::lasting_tile)) != 0 && planner(kernel, way::lasting_tile).is_certain())
    return {way::lasting_tile, allowed & (only(way::lasting_tile) | only(way::tile_1))};
  for (int i = 0; i < way_count; ++i) {
    const auto one = static_cast<way>(i);
    if ((allowed & only(one)) != 0 &&
        (one == way::folded || planner(kernel, one).plan().served > 0))
      return {one, is_small ? only(one) : allowed};
  }
  return {way::folded, only(way::folded)};
}

class timings {
 public:
  struct step {
    way taken;
    bool is_timed;
  };

  // The first way runs the first call.
  timings(way first, ways allowed, bool are_blocks_loaded)
      : allowed_(allowed),
        in_use_(first),
        is_loaded_{false, are_blocks_loaded, are_blocks_loaded} {}

  way in_use() const { return in_use_; }

  // Whether the next call should be timed.
  bool is_due() const { return untried_ != 0 || untimed_calls_left_ == 0; }

  // Says how to run the next call. `can_time` is false while the last time has yet to arrive.
  step next(const kernel_facts& kernel, bool can_time) {
    calls_since_round_ += 1;
    untimed_calls_left_ = std::max(0, untimed_calls_left_ - 1);
    const way taken = can_time ? choose(kernel) : in_use_;
    // A kernel's first launch also loads it, so its time says nothing.
    const bool is_warm = std::exchange(is_loaded_[kernel_for(taken)], true);
    const bool is_timed = can_time && is_warm && is_due();
    if (is_timed) timed_ = taken;
    return {taken, is_timed};
  }

  // The time of the last timed call.
  void record(double seconds, std::int64_t points) {
    const double each = seconds / static_cast<double>(points);
    if (untried_ != 0) {
      judge_trial(each);
    } else {
      watch(each,
            seconds < tuning::gpu::least_seconds || each < tuning::gpu::least_seconds_a_point);
    }
    untimed_calls_left_ =
        static_cast<int>(tuning::gpu::seconds_between_times / std::max(seconds, 1e-6));
  }

 private:
  static constexpr ways recheck = 1U << way_count;  // Of the way in use when the round began.

  // Kokkos' own, or one of ours.
  static int kernel_for(way one) {
    const sender kind = facts_of(one).sends;
    return kind == sender::queue ? 1 : kind == sender::tile ? 2 : 0;
  }

  double& time_of(way one) { return times_[static_cast<int>(one)]; }

  void watch(double each, bool is_unbeatable) {
    const double settled = time_of(in_use_);
    if (std::abs(each - settled) > settled * tuning::gpu::change) ++changes_;
    // A single time can be wrong, so the first round is soon repeated.
    const bool is_urgent = changes_ >= patience_ || rounds_ == 1;
    const double pause =
        loss_ * (is_urgent ? tuning::gpu::urgent_calls_for_a_loss : tuning::gpu::calls_for_a_loss);
    if (is_unbeatable ||
        (rounds_ > 0 && calls_since_round_ < std::max(pause, tuning::gpu::least_pause)))
      return;
    follows_change_ = rounds_ > 0 && changes_ >= patience_;
    std::fill(times_, times_ + way_count, 0);
    time_of(in_use_) = each;
    defender_ = in_use_;
    untried_ = (allowed_ & ~only(in_use_)) | recheck;
    loss_ = tuning::gpu::least_loss;
  }

  way choose(const kernel_facts& kernel) {
    for (int i = 0; i < way_count && untried_ != 0; ++i) {
      const auto one = static_cast<way>(i);
      if ((untried_ & only(one)) != 0 && is_worth_a_trial(kernel, one)) return one;
      untried_ &= ~only(one);
    }
    if (untried_ == 0) return in_use_;
    // One slow call can make a way lose narrowly, so it gets a second chance.
    if (defender_ != in_use_ && is_within(defender_, in_use_, tuning::gpu::near_best))
      return defender_;
    end_round();
    return in_use_;
  }

  void judge_trial(double each) {
    untried_ &= ~only(timed_);
    loss_ += std::max(0.0, each / time_of(in_use_) - 1);
    time_of(timed_) = each;
    if (each < tuning::gpu::win * time_of(in_use_)) in_use_ = timed_;
    if (timed_ == defender_) end_round();
  }

  void end_round() {
    const bool was_noise = follows_change_ && is_within(defender_, in_use_, tuning::gpu::in_reach);
    patience_ = was_noise ? std::min(2 * patience_, tuning::gpu::most_changes_before_a_round) : 1;
    untried_ = 0;
    changes_ = 0;
    calls_since_round_ = 0;
    ++rounds_;
  }

  // Whether one way was tried in this round, and took at most so many times as long as another.
  bool is_within(way one, way other, double factor) {
    return time_of(one) > 0 && time_of(one) <= factor * time_of(other);
  }

  bool is_worth_a_trial(const kernel_facts& kernel, way one) {
    const kernel_plan plan = planner(kernel, one).plan();
    if (plan.served == 0) return false;
    if (allowed_ != all_ways) return true;
    const double seconds = time_of(in_use_) * static_cast<double>(kernel.points);
    if (static_cast<double>(plan.copied_bytes) > seconds * tuning::gpu::copied_bytes_a_second)
      return false;
    // With few blocks, the time of a single update counts, and that is longer in scratch memory.
    // Not so for a reproducible sum, whose adds to the array wait for replies.
    if (rounds_ == 0 && plan.blocks.scratch_bytes > 0 && !kernel.arrays->is_binned &&
        kernel.points < tuning::gpu::points_for_early_blocks)
      return false;
    return is_promising(one, kernel, plan);
  }

  // What the ways before it in this round say about one.
  bool is_promising(way one, const kernel_facts& kernel, const kernel_plan& plan) {
    using namespace tuning::gpu;
    const auto trails = [&](way other, double most) { return is_within(other, in_use_, most); };
    const auto beats = [&](way first, way second) {
      return time_of(first) > 0 && !is_within(second, first, 1);
    };
    switch (one) {
      case way::tile_4: return trails(way::tile_2, near_best);
      case way::tile_8: return trails(way::tile_4, 1 / win) && beats(way::tile_4, way::tile_2);
      case way::lasting_tile:
        // A small reproducible kernel mostly waits for replies, which only this tile can spare it.
        return plan.is_whole[0] || kernel.arrays->is_binned || trails(way::tile_2, near_best) ||
               trails(way::tile_4, near_best) || trails(way::tile_8, near_best);
      case way::large_tile_4: return trails(way::tile_4, near_best);
      case way::tile_1:
        if (kernel.team_threads > 0)
          return time_of(in_use_) * kernel.team_threads > least_seconds_for_a_teams_tile;
        return trails(way::tile_2, in_reach) && beats(way::tile_2, way::tile_4);
      case way::direct:
      case way::copied_queue: return trails(way::folded, most_over_folding);
      case way::queue:
        if (time_of(way::copied_queue) > 0) return trails(way::copied_queue, near_best);
        // Few kernels have neighbouring updates along the first index.
        return trails(way::folded, most_over_folding) &&
               (rounds_ > 0 || kernel.arrays->is_row_major);
      case way::second_copied_queue:
        return trails(way::copied_queue, in_reach) &&
               (rounds_ > 0 || beats(way::copied_queue, way::queue));
      case way::second_queue:
        return trails(way::queue, in_reach) && beats(way::queue, way::copied_queue);
      case way::third_copied_queue: return trails(way::second_copied_queue, in_reach);
      case way::third_queue: return trails(way::second_queue, in_reach);
      case way::merging_queue:
        // Few kernels update a cell twice in a row, so it waits for the second round.
        return rounds_ > 0 && (facts_of(in_use_).sends == sender::queue ||
                               trails(way::queue, in_reach) || trails(way::copied_queue, in_reach));
      case way::copy:
        return time_of(way::copied_queue) == 0 ? trails(way::folded, near_best)
                                               : trails(way::copied_queue, near_best);
      default: return true;
    }
  }

  ways allowed_, untried_ = 0;  // The second is 0 between rounds.
  way in_use_, defender_ = way::folded, timed_ = way::folded;
  bool is_loaded_[3];
  double times_[way_count] = {};  // For a point, in the last round. 0 for a way that it left out.
  double loss_ = 0;               // Of that round, in calls.
  bool follows_change_ = false;
  double calls_since_round_ = 0;
  int rounds_ = 0, changes_ = 0, patience_ = 1, untimed_calls_left_ = 0;
};

}  // namespace floatomic::detail
