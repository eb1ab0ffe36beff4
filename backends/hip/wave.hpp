// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>

namespace floatomic::detail {

// AMD has no instruction that compares the words of all lanes. But a vote, and a read of one lane
// by all, are quick and need no trip through LDS as a shuffle does. Those two make the comparisons
// that an election needs.
//
// Wave has the instructions below; a test supplies simulated ones.
template <class Wave>
struct voting_wave : Wave {
  using mask = typename Wave::mask;
  static constexpr bool reduces = true;

  static FLOATOMIC_FUNCTION bool all_match(mask lanes, word64 word) {
    const int source = Wave::highest(lanes);
    const word64 low = Wave::broadcast(lanes, static_cast<std::uint32_t>(word), source);
    const word64 high = Wave::broadcast(lanes, static_cast<std::uint32_t>(word >> 32), source);
    return Wave::ballot(lanes, word != (high << 32 | low)) == 0;
  }

  // Each round takes the word of a lane that beats the best so far. Rising and falling words need
  // two rounds at most, and random ones about five.
  static FLOATOMIC_FUNCTION std::uint32_t greatest(mask lanes, std::uint32_t word) {
    std::uint32_t best = 0;
    for (mask better = lanes & (0 - lanes); better != 0; better = Wave::ballot(lanes, word > best))
      best = Wave::broadcast(lanes, word, Wave::highest(better));
    return best;
  }
};

#if defined(FLOATOMIC_PASS_AMD)
// A wave's lanes run in step, so no call needs a mask to wait for. One mask type serves 32 and 64
// lanes, whose number newer compilers do not offer as a constant.
struct wave_instructions {
  using mask = word64;
  static constexpr bool matches = false;

  static FLOATOMIC_DEVICE int id() { return static_cast<int>(__lane_id()); }
  static FLOATOMIC_DEVICE mask active() { return __ballot(1); }
  static FLOATOMIC_DEVICE mask ballot(mask lanes, bool vote) { return __ballot(vote) & lanes; }
  static FLOATOMIC_DEVICE int highest(mask lanes) { return 63 - __builtin_clzll(lanes); }
  static FLOATOMIC_DEVICE int count(mask lanes) { return __builtin_popcountll(lanes); }

  // No instruction results, but the compiler may not move a memory access across.
  static FLOATOMIC_DEVICE void sync(mask /*lanes*/) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }

  static FLOATOMIC_DEVICE std::uint32_t shuffle(mask /*lanes*/, std::uint32_t word, int source) {
    return static_cast<std::uint32_t>(
        __builtin_amdgcn_ds_bpermute(4 * (source & 63), static_cast<int>(word)));
  }

  // A shuffle whose source is the same in all lanes.
  static FLOATOMIC_DEVICE std::uint32_t broadcast(mask /*lanes*/, std::uint32_t word, int source) {
    return static_cast<std::uint32_t>(__builtin_amdgcn_readlane(static_cast<int>(word), source));
  }
};

using wave = voting_wave<wave_instructions>;
#endif

}  // namespace floatomic::detail
