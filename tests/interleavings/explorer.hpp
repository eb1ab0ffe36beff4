// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "harness/oracle.hpp"
#include "interleavings/machine.hpp"

// Runs three calls on one cell in every order of their accesses and with every stale read.
namespace interleavings {

enum class verb { min, max, add, store };

// One way to make calls, and what is promised of it.
struct style {
  float (*perform)(verb, float);
  bool returns, nan_wins;
  bool may_only_read, may_read_stale;  // Both are for min and max alone.
};

struct call {
  const style* how;
  verb what;
  float operand;
  std::size_t thread;

  bool orders() const { return what == verb::min || what == verb::max; }

  float applied_to(float cell) const {
    if (orders()) return oracle::extreme(what == verb::max, how->nan_wins, cell, operand);
    return what == verb::add ? cell + operand : operand;
  }
};

struct scenario {
  float start;
  std::array<call, call_count> calls;
};

class explorer {
 public:
  std::size_t executions = 0;

  bool keeps_promises(const scenario& given) {
    scenario_ = given;
    state first{};
    first.cell.values[0] = detail::to_word(given.start);
    return explore(first);
  }

 private:
  struct state {
    cell_history cell;
    std::array<progress, call_count> calls;
    std::array<std::size_t, call_count> oldest_visible;
    // A bit for each call that had ended when this one began.
    std::array<unsigned, call_count> began_after;
    unsigned ended;
  };

  bool waits_for(std::size_t later, std::size_t earlier) const {
    return earlier < later && scenario_.calls[earlier].thread == scenario_.calls[later].thread;
  }

  bool can_run(const state& now, std::size_t i) const {
    for (std::size_t j = 0; j < i; ++j) {
      if (waits_for(i, j) && !now.calls[j].is_done) return false;
    }
    return !now.calls[i].is_done;
  }

  // Gives whether the access was a read that could have been older still.
  bool step(state& now, std::size_t i, std::size_t age) const {
    const call& one = scenario_.calls[i];
    if (now.calls[i].accesses == 0) now.began_after[i] = now.ended;
    turn granted{now.cell, now.calls[i], now.oldest_visible[one.thread], age};
    current_turn = &granted;
    now.calls[i].returned = one.how->perform(one.what, one.operand);
    current_turn = nullptr;
    now.calls[i].is_done = !granted.is_cut_short;
    if (now.calls[i].is_done) now.ended |= 1U << i;
    return granted.could_be_older;
  }

  bool explore(const state& now) {
    if (now.ended == (1U << call_count) - 1) {
      ++executions;
      return is_explained(now);
    }
    for (std::size_t i = 0; i < call_count; ++i) {
      bool goes_on = can_run(now, i);
      for (std::size_t age = 0; goes_on; ++age) {
        state next = now;
        goes_on = step(next, i, age);
        if (!explore(next)) return false;
      }
    }
    return true;
  }

  bool is_explained(const state& end) const {
    for (std::size_t i = 0; i < call_count; ++i) {
      const call& one = scenario_.calls[i];
      if (end.calls[i].writes == 0 && !(one.orders() && one.how->may_only_read)) return false;
    }
    std::array<std::size_t, call_count> order{0, 1, 2};
    do {
      if (explains(order, end)) return true;
    } while (std::next_permutation(order.begin(), order.end()));
    return false;
  }

  // The order must respect real time. Only a call that ends as a cached read may come before
  // one of another thread that ended before it began.
  bool explains(const std::array<std::size_t, call_count>& order, const state& end) const {
    float cell = scenario_.start;
    unsigned placed = 0;
    for (const std::size_t i : order) {
      const call& one = scenario_.calls[i];
      const bool may_lag = one.how->may_read_stale && end.calls[i].writes == 0;
      for (std::size_t j = 0; j < call_count; ++j) {
        const bool follows = may_lag ? waits_for(i, j) : (end.began_after[i] >> j & 1U) != 0;
        if (follows && (placed >> j & 1U) == 0) return false;
      }
      if (one.how->returns && !oracle::same(end.calls[i].returned, cell)) return false;
      cell = one.applied_to(cell);
      placed |= 1U << i;
    }
    return oracle::same(cell, detail::from_bytes<float>(end.cell.values[end.cell.newest]));
  }

  scenario scenario_{};
};

}  // namespace interleavings
