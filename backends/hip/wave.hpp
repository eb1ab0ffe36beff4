// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>

#if defined(FLOATOMIC_PASS_AMD)
namespace floatomic::detail {

// A wave's lanes run in step, so no call needs a mask to wait for. One mask type serves 32 and 64
// lanes, whose number newer compilers do not offer as a constant.
struct wave {
  using mask = word64;
  static constexpr bool matches = false, reduces = false;

  static FLOATOMIC_DEVICE int id() { return static_cast<int>(__lane_id()); }
  static FLOATOMIC_DEVICE mask active() { return __ballot(1); }
  static FLOATOMIC_DEVICE mask bare_active() { return active(); }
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
};

}  // namespace floatomic::detail
#endif
