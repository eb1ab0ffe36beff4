// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/cost_model.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

// Chooses between a kernel's safe and bold plans, by how long its earlier calls took.
//
// Problem. Whether a cache pays depends on the indices, which only the kernel sees, and which
// change as a simulation runs.
//
// Idea. Begin with the safe plan and time it, then try the other once, and keep the quicker. Go on
// timing. When the time moves, the input has changed, so try the other again. Times arrive late,
// since nothing waits for them, and until one does the plan in use stays.
//
// Cost. A trial that loses. Each loss doubles the number of changes that the next trial waits for,
// so an input that is merely noisy gets few of them.
namespace floatomic::detail {

class method_history {
 public:
  struct step {
    daring plan;
    bool is_timed;
  };

  explicit method_history(bool is_bold_loaded = false) : is_loaded_{false, is_bold_loaded} {}

  // Whether the next call should be timed.
  bool is_due() const { return wants_trial_ || untimed_calls_left_ == 0; }

  // Says how to run the next call. `can_time` is false while the last time has yet to arrive.
  step next(bool can_time) {
    const daring plan = can_time && wants_trial_ ? other() : in_use_;
    // A kernel's first launch also loads it, so its time says nothing.
    const bool is_warm = std::exchange(is_loaded_[plan == daring::bold ? 1 : 0], true);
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
    // Taking a time costs a few microseconds, which must stay a small part of the whole. It is less
    // urgent under the safe plan, which never loses much.
    const double between_times = in_use_ == daring::safe ? 1e-3 : 2e-4;
    untimed_calls_left_ = static_cast<int>(between_times / std::max(seconds, 1e-6));
  }

 private:
  void watch(double seconds, double seconds_a_point) {
    latest_ = seconds_a_point;
    const bool has_changed = std::abs(latest_ - settled_) > settled_ / 8;
    if (has_changed && changes_ < patience_) ++changes_;
    // An input can also change in a way that only the other plan would notice.
    const bool is_overdue = in_use_ == daring::bold && --times_until_trial_ <= 0;
    // No bold kernel is quicker than this, even on an H100.
    const bool is_unbeatable =
        in_use_ == daring::safe && (seconds < 15e-6 || seconds_a_point < 8e-12);
    wants_trial_ = (changes_ >= patience_ || is_overdue) && !is_unbeatable;
  }

  daring other() const { return in_use_ == daring::safe ? daring::bold : daring::safe; }

  void judge_trial(double seconds_a_point) {
    const double bold_share =
        in_use_ == daring::safe ? seconds_a_point / latest_ : latest_ / seconds_a_point;
    const bool wins = (bold_share < 0.97) == (in_use_ == daring::safe);
    // One slow call can make the safe plan lose narrowly, so it gets a second chance at once.
    wants_trial_ = wins && in_use_ == daring::safe && bold_share > 0.7;
    times_until_trial_ = 64;
    if (wins) in_use_ = other();
    // The very first trial was not set off by a change, so losing it shows no noise.
    patience_ = wins || settled_ == 0 ? 1 : std::min(2 * patience_, 16);
    if (wins) latest_ = seconds_a_point;
    settled_ = latest_;
    changes_ = 0;
  }

  daring in_use_ = daring::safe;
  bool is_loaded_[2];
  bool wants_trial_ = false, is_trial_ = false;
  double settled_ = 0, latest_ = 0;  // The plan in use: at the last trial, and since.
  int changes_ = 0, patience_ = 1, times_until_trial_ = 0, untimed_calls_left_ = 0;
};

}  // namespace floatomic::detail
