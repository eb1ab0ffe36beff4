// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "waves/wave.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>

namespace waves {
namespace {

constexpr int most_lanes = 64;

struct lane_state {
  ucontext_t context;
  std::array<char, 1 << 16> stack;
  instruction waits_at;
  lane_mask waits_for;
  std::uint64_t operand, result;
  int source, syncs;
};

std::array<lane_state, most_lanes> states;
ucontext_t scheduler;
int running;
lane_mask unfinished;
const std::function<void(int)>* program;

lane_state& state(int lane) { return states[static_cast<std::size_t>(lane)]; }

template <class Predicate>
lane_mask those_of(lane_mask lanes, Predicate accepts) {
  lane_mask found = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = __builtin_ctzll(lanes);
    if (accepts(state(lane))) found |= bit(lane);
  }
  return found;
}

void start(int lane) {
  lane_state& s = state(lane);
  getcontext(&s.context);
  s.context.uc_stack.ss_sp = s.stack.data();
  s.context.uc_stack.ss_size = s.stack.size();
  s.context.uc_link = &scheduler;
  s.syncs = 0;
  const auto body = [] {
    (*program)(running);
    unfinished &= ~bit(running);
  };
  makecontext(&s.context, body, 0);
}

std::uint64_t result_for(const lane_state& s, lane_mask lanes) {
  switch (s.waits_at) {
    case instruction::ballot: return those_of(lanes, [](auto& x) { return x.operand != 0; });
    case instruction::match:
      return those_of(lanes, [&](auto& x) { return x.operand == s.operand; });
    case instruction::greatest: {
      std::uint64_t greatest = 0;
      those_of(lanes, [&](auto& x) { return greatest = std::max(greatest, x.operand), true; });
      return greatest;
    }
    case instruction::shuffle:
      if (s.source < 0 || s.source >= most_lanes || !has(lanes, s.source)) {
        throw std::logic_error("a shuffle reads a lane outside its mask");
      }
      return state(s.source).operand;
    default: return lanes;
  }
}

// The lanes whose instruction comes next. Those that know their mask go before those that ask.
lane_mask next_lanes(meeting how, std::mt19937_64& random) {
  const lane_mask busy =
      those_of(unfinished, [](auto& x) { return x.waits_at != instruction::active; });
  if (busy == 0) {
    const std::uint64_t place = state(__builtin_ctzll(unfinished)).operand;
    const lane_mask here = those_of(unfinished, [&](auto& x) { return x.operand == place; });
    const lane_mask some = how == meeting::split && random() % 2 == 0 ? here & random() : 0;
    return some != 0 ? some : here;
  }
  const lane_state& first = state(__builtin_ctzll(busy));
  const lane_mask arrived = those_of(busy, [&](auto& x) {
    return x.waits_at == first.waits_at && x.waits_for == first.waits_for;
  });
  if (arrived != first.waits_for) throw std::logic_error("lanes wait for one that never comes");
  return arrived;
}

void resume(int lane) {
  running = lane;
  swapcontext(&scheduler, &state(lane).context);
}

}  // namespace

void run_wave(lane_mask lanes, meeting how, std::mt19937_64& random,
              const std::function<void(int)>& lane) {
  program = &lane;
  unfinished = lanes;
  std::array<int, most_lanes> order;
  std::iota(order.begin(), order.end(), 0);
  for (const int id : order) {
    if (has(lanes, id)) start(id);
  }
  while (true) {
    std::shuffle(order.begin(), order.end(), random);
    for (const int id : order) {
      if (has(lanes, id)) resume(id);
    }
    if (unfinished == 0) return;
    lanes = next_lanes(how, random);
    for (const int id : order) {
      if (has(lanes, id)) state(id).result = result_for(state(id), lanes);
    }
  }
}

std::uint64_t execute(instruction what, lane_mask lanes, std::uint64_t operand, int source) {
  lane_state& s = state(running);
  s.waits_at = what;
  s.waits_for = lanes;
  s.operand = operand;
  s.source = source;
  s.syncs += what == instruction::sync ? 1 : 0;
  swapcontext(&s.context, &scheduler);
  return s.result;
}

int lane_id() { return running; }
int syncs_so_far() { return state(running).syncs; }

}  // namespace waves
