// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/backends/cuda/warp.hpp>
#include <floatomic/backends/hip/wave.hpp>

#include <cstdint>
#include <functional>
#include <random>
#include <stdexcept>

// A GPU's warp or wave on the host. Its lanes are coroutines, which take turns in a random order.
namespace waves {

using lane_mask = std::uint64_t;

// Whether the lanes run in step, or split and regroup at will between any two instructions. Those
// that read the active mask at one place in the machine code may meet, whoever called that code.
enum class meeting { together, split };

// Runs `lane(id)` for each of the lanes. Throws if they would hang a GPU or read a missing lane.
void run_wave(lane_mask lanes, meeting how, std::mt19937_64& random,
              const std::function<void(int)>& lane);

enum class instruction { active, ballot, shuffle, shuffle_up, sync, match, greatest, bitwise_or };

// For the running lane: waits for the others in `lanes`, and gives this lane's result.
std::uint64_t execute(instruction what, lane_mask lanes, std::uint64_t operand = 0, int source = 0);

// Some of the lanes that are at the place from which this is called.
lane_mask lanes_here();

int lane_id();
int syncs_so_far();

// The instructions that base/lanes.hpp, warp.hpp and wave.hpp ask of a back end.
template <class Mask, int Width, bool Matches, bool Reduces>
struct simulated_instructions {
  using mask = Mask;
  static constexpr int width = Width;
  static constexpr bool matches = Matches, reduces = Reduces;

  // It is inlined into its callers, as a GPU's is.
  [[gnu::always_inline]] static mask active() { return static_cast<mask>(lanes_here()); }

  static int id() { return lane_id(); }
  static void sync(mask lanes) {
    execute(instruction::sync, lanes & ~lane_mask{0} >> (64 - Width));
  }
  static int highest(mask lanes) { return 63 - __builtin_clzll(lanes); }
  static int count(mask lanes) { return __builtin_popcountll(lanes); }

  static mask ballot(mask lanes, bool vote) {
    return static_cast<mask>(execute(instruction::ballot, lanes, vote));
  }
  static std::uint32_t shuffle(mask lanes, std::uint32_t word, int source) {
    return static_cast<std::uint32_t>(
        execute(instruction::shuffle, lanes, word, source & (Width - 1)));
  }
  static std::uint32_t broadcast(mask lanes, std::uint32_t word, int source) {
    if (!all_match(lanes, static_cast<std::uint64_t>(source)))
      throw std::logic_error("lanes disagree on the source of a broadcast");
    return shuffle(lanes, word, source);
  }
  static std::uint32_t shuffle_up(mask lanes, std::uint32_t word) {
    return static_cast<std::uint32_t>(
        execute(instruction::shuffle_up, lanes, word, id() > 0 ? id() - 1 : 0));
  }
  static mask alike(mask lanes, std::uint32_t word) {
    const mask with_bits = ballot(lanes, word != 0);
    return word != 0 ? with_bits : ~with_bits;
  }
  static bool all_match(mask lanes, std::uint64_t word) {
    return execute(instruction::match, lanes, word) == lanes;
  }
  static std::uint32_t greatest(mask lanes, std::uint32_t word) {
    return static_cast<std::uint32_t>(execute(instruction::greatest, lanes, word));
  }
  static std::uint32_t bitwise_or(mask lanes, std::uint32_t word) {
    return static_cast<std::uint32_t>(execute(instruction::bitwise_or, lanes, word));
  }
  static mask match(mask lanes, std::uint32_t word) {
    return static_cast<mask>(execute(instruction::match, lanes, word));
  }
};

template <int Width>
using in_step = simulated_instructions<std::uint64_t, Width, false, false>;

using amd_64 = floatomic::detail::voting_wave<in_step<64>>;
using amd_32 = floatomic::detail::voting_wave<in_step<32>>;
using sm_70 = floatomic::detail::guessing_warp<simulated_instructions<unsigned, 32, true, false>>;
using sm_90 = floatomic::detail::guessing_warp<simulated_instructions<unsigned, 32, true, true>>;

inline lane_mask bit(int lane) { return lane_mask{1} << lane; }
inline bool has(lane_mask lanes, int lane) { return (lanes & bit(lane)) != 0; }

}  // namespace waves
