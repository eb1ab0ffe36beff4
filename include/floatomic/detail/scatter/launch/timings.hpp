// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/tile_planner.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

// Chooses between a kernel's certain and speculative plans, by how long its earlier calls took.
//
// Problem. Whether a tile pays depends on the indices, which only the kernel sees, and which
// change as a simulation runs.
//
// Idea. Begin with the certain plan and time it, then try the other once, and keep the quicker. Go
// on timing. When the time moves, the input has changed, so try the other again. Times arrive late,
// since nothing waits for them, and until one does the plan in use stays.
//
// Cost. A trial that loses. Each loss doubles the number of changes that the next trial waits for,
// so an input that is merely noisy gets few of them.
namespace floatomic::detail {

class timings {
 public:
  struct step {
    tiling plan;
    bool is_timed;
  };

  explicit timings(bool is_tiled_loaded = false) : is_loaded_{false, is_tiled_loaded} {}

  // Whether the next call should be timed.
  bool is_due() const { return wants_trial_ || untimed_calls_left_ == 0; }

  // Says how to run the next call. `can_time` is false while the last time has yet to arrive.
  step next(bool can_time) {
    const tiling plan = can_time && wants_trial_ ? other() : in_use_;
    // A kernel's first launch also loads it, so its time says nothing.
    const bool is_warm = std::exchange(is_loaded_[plan == tiling::speculative ? 1 : 0], true);
    const bool is_timed = can_time && is_warm && is_due();
    untimed_calls_left_ = std::max(0, untimed_calls_left_ - 1);
    if (is_timed) is_trial_ = wants_trial_;
    return {plan, is_timed};
  }

  // The time of the last timed call, and that time for each call of the functor.
  void record(double seconds, double seconds_a_point) {
    if (is_trial_) {
      judge_trial(seconds_a_point);
    } else {
      watch(seconds, seconds_a_point);
    }
    const double between_times = in_use_ == tiling::certain
                                     ? tuning::gpu::seconds_between_certain_times
                                     : tuning::gpu::seconds_between_other_times;
    untimed_calls_left_ = static_cast<int>(between_times / std::max(seconds, 1e-6));
  }

 private:
  void watch(double seconds, double seconds_a_point) {
    latest_ = seconds_a_point;
    const bool has_changed = std::abs(latest_ - settled_) > settled_ * tuning::gpu::change;
    if (has_changed && changes_ < patience_) ++changes_;
    // An input can also change in a way that only the other plan would notice.
    const bool is_overdue = in_use_ == tiling::speculative && --times_until_trial_ <= 0;
    const bool is_unbeatable =
        in_use_ == tiling::certain && (seconds < tuning::gpu::least_seconds ||
                                       seconds_a_point < tuning::gpu::least_seconds_a_point);
    wants_trial_ = (changes_ >= patience_ || is_overdue) && !is_unbeatable;
  }

  tiling other() const {
    return in_use_ == tiling::certain ? tiling::speculative : tiling::certain;
  }

  void judge_trial(double seconds_a_point) {
    const double speculative_share =
        in_use_ == tiling::certain ? seconds_a_point / latest_ : latest_ / seconds_a_point;
    const bool wins = (speculative_share < tuning::gpu::win) == (in_use_ == tiling::certain);
    // One slow call can make the certain plan lose narrowly, so it gets a second chance at once.
    wants_trial_ = wins && in_use_ == tiling::certain && speculative_share > tuning::gpu::clear_win;
    times_until_trial_ = tuning::gpu::times_between_trials;
    if (wins) in_use_ = other();
    // The very first trial was not set off by a change, so losing it shows no noise.
    patience_ = wins || settled_ == 0
                    ? 1
                    : std::min(2 * patience_, tuning::gpu::most_changes_before_a_trial);
    if (wins) latest_ = seconds_a_point;
    settled_ = latest_;
    changes_ = 0;
  }

  tiling in_use_ = tiling::certain;
  bool is_loaded_[2];
  bool wants_trial_ = false, is_trial_ = false;
  double settled_ = 0, latest_ = 0;  // The plan in use: at the last trial, and since.
  int changes_ = 0, patience_ = 1, times_until_trial_ = 0, untimed_calls_left_ = 0;
};

}  // namespace floatomic::detail
