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
    case instruction::bitwise_or: {
      std::uint64_t bits = 0;
      those_of(lanes, [&](auto& x) { return bits |= x.operand, true; });
      return bits;
    }
    case instruction::shuffle_up:
      // A missing lane gives any word. The lane's own misleads most, as it looks like a shared
      // cell.
      return has(lanes, s.source) ? state(s.source).operand : s.operand;
    case instruction::shuffle:
      if (s.source < 0 || s.source >= most_lanes || !has(lanes, s.source)) {
        throw std::logic_error("a shuffle reads a lane outside its mask");
      }
      return state(s.source).operand;
    default: return lanes;
  }
}

// Decides which lanes move next. In step, all that can run do so, and a mask is read only when
// nothing else is left to do. Otherwise any lanes may fall behind, and be caught up with later.
class schedule {
 public:
  schedule(meeting how, std::mt19937_64& random)
      : splits_(how == meeting::split), random_(random) {}

  lane_mask some_of(lane_mask lanes, unsigned rarity) {
    const lane_mask some = happens(rarity) ? lanes & random_() : 0;
    return some != 0 ? some : lanes;
  }

  // The lanes whose instruction completes now, if any can.
  lane_mask next_instruction(lane_mask waiting) {
    const lane_mask asking =
        those_of(waiting, [](auto& x) { return x.waits_at == instruction::active; });
    const lane_mask complete = all_arrived(waiting & ~asking);
    if (asking == 0 || (complete != 0 && !happens(8))) return complete;
    const std::uint64_t place = state(one_of(asking)).operand;
    return some_of(those_of(asking, [&](auto& x) { return x.operand == place; }), 3);
  }

 private:
  bool happens(unsigned rarity) { return splits_ && random_() % rarity == 0; }

  int one_of(lane_mask lanes) {
    const lane_mask upper = splits_ ? lanes & ~lane_mask{0} << random_() % most_lanes : 0;
    return __builtin_ctzll(upper != 0 ? upper : lanes);
  }

  // A mask whose lanes all wait at the same instruction, or none.
  lane_mask all_arrived(lane_mask waiting) {
    while (waiting != 0) {
      const lane_state& one = state(one_of(waiting));
      const lane_mask arrived = those_of(waiting, [&](auto& x) {
        return x.waits_at == one.waits_at && x.waits_for == one.waits_for;
      });
      if (arrived == one.waits_for) return arrived;
      waiting &= ~arrived;
    }
    return 0;
  }

  bool splits_;
  std::mt19937_64& random_;
};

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
  schedule turns(how, random);
  for (lane_mask ready = lanes; unfinished != 0;) {
    const lane_mask moving = turns.some_of(ready, 8);
    ready &= ~moving;
    std::shuffle(order.begin(), order.end(), random);
    for (const int id : order) {
      if (has(moving, id)) resume(id);
    }
    const lane_mask served = turns.next_instruction(unfinished & ~ready);
    for (const int id : order) {
      if (has(served, id)) state(id).result = result_for(state(id), served);
    }
    ready |= served;
    if (ready == 0 && unfinished != 0)
      throw std::logic_error("lanes wait for one that never comes");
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

[[gnu::noinline]] lane_mask lanes_here() {
  const auto place = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  return execute(instruction::active, 0, place);
}

int lane_id() { return running; }
int syncs_so_far() { return state(running).syncs; }

}  // namespace waves
