// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/primitives.hpp>

#include <cstdint>
#include <functional>
#include <random>

// A GPU's warp or wave on the host. Its lanes are coroutines, which take turns in a random order.
namespace waves {

using lane_mask = std::uint64_t;

// Whether lanes that ask for the active mask all meet, or may be split as a GPU may split them.
enum class meeting { together, split };

// Runs `lane(id)` for each of the lanes. Throws if they would hang a GPU or read a missing lane.
void run_wave(lane_mask lanes, meeting how, std::mt19937_64& random,
              const std::function<void(int)>& lane);

enum class instruction { active, ballot, shuffle, sync, match, greatest };

// For the running lane: waits for the others in `lanes`, and gives this lane's result. The operand
// of `active` tells places in the code apart.
std::uint64_t execute(instruction what, lane_mask lanes, std::uint64_t operand = 0, int source = 0);
int lane_id();
int syncs_so_far();

// The interface that lane_group.hpp asks of a back end.
template <class Mask, int Width, bool Matches>
struct simulated_lanes {
  using mask = Mask;
  static constexpr int width = Width;
  static constexpr bool matches = Matches, reduces = Matches;

  static int id() { return lane_id(); }
  static mask active() { return static_cast<mask>(execute(instruction::active, 0)); }
  static void sync(mask lanes) { execute(instruction::sync, lanes); }
  static int highest(mask lanes) { return 63 - __builtin_clzll(lanes); }

  static mask ballot(mask lanes, bool vote) {
    return static_cast<mask>(execute(instruction::ballot, lanes, vote));
  }
  static std::uint32_t shuffle(mask lanes, std::uint32_t word, int source) {
    return static_cast<std::uint32_t>(execute(instruction::shuffle, lanes, word, source));
  }
  static bool glance(const void* /*cell*/, unsigned /*size*/, bool /*is_eager*/) { return true; }
  static floatomic::detail::spread survey(const void* /*cell*/) {
    using floatomic::detail::spread;
    const bool is_full = static_cast<mask>(execute(instruction::active, 0, 1)) == ~mask{0};
    return is_full ? spread::scattered : spread::unknown;
  }
  static bool all_match(mask lanes, std::uint64_t word) {
    return execute(instruction::match, lanes, word) == lanes;
  }
  static std::uint32_t greatest(mask lanes, std::uint32_t word) {
    return static_cast<std::uint32_t>(execute(instruction::greatest, lanes, word));
  }
  static mask match(mask lanes, std::uint32_t word) {
    return static_cast<mask>(execute(instruction::match, lanes, word));
  }
};

using amd_64 = simulated_lanes<std::uint64_t, 64, false>;
using amd_32 = simulated_lanes<std::uint64_t, 32, false>;
using nvidia = simulated_lanes<std::uint32_t, 32, true>;
using matching_64 = simulated_lanes<std::uint64_t, 64, true>;

inline lane_mask bit(int lane) { return lane_mask{1} << lane; }
inline bool has(lane_mask lanes, int lane) { return (lanes & bit(lane)) != 0; }

}  // namespace waves
