// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/bits.hpp>

#if defined(FLOATOMIC_PASS_NVIDIA)
namespace floatomic::detail {

struct warp {
  using mask = unsigned;
  static constexpr bool matches = __CUDA_ARCH__ >= 700;

  // Not derived from threadIdx.x: Kokkos' range kernels run along threadIdx.y.
  static FLOATOMIC_DEVICE int id() {
    int lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
  }

  // The lane's own bit is set already. But ptxas takes a bare __activemask() to be the same in all
  // lanes that ever run together, and groups that merge after a spin loop then hang or misread.
  static FLOATOMIC_DEVICE mask active() { return __activemask() | 1U << id(); }

  static FLOATOMIC_DEVICE mask ballot(mask lanes, bool vote) { return __ballot_sync(lanes, vote); }
  static FLOATOMIC_DEVICE void sync(mask lanes) { __syncwarp(lanes); }
  static FLOATOMIC_DEVICE int highest(mask lanes) { return 31 - __clz(static_cast<int>(lanes)); }

  static FLOATOMIC_DEVICE std::uint32_t shuffle(mask lanes, std::uint32_t word, int source) {
    return __shfl_sync(lanes, word, source);
  }

#if __CUDA_ARCH__ >= 700
  // Whether a third of the lanes have their neighbour's word (if eager, any lane), or two have the
  // last lane's, which finds words that repeat with a period. A few duplicates are cheaper left to
  // the memory system. The code is straight, so the bare mask is safe and costs no checks.
  static FLOATOMIC_DEVICE bool glance(std::uint32_t word, bool is_eager) {
    const mask lanes = __activemask();
    const mask followers = ballot(lanes, __shfl_up_sync(lanes, word, 1) == word) & lanes << 1;
    const mask like_last = ballot(lanes, shuffle(lanes, word, highest(lanes)) == word);
    const bool has_runs = is_eager ? followers != 0 : 3 * __popc(followers) > __popc(lanes);
    return has_runs || __popc(like_last) > 2;
  }

  static FLOATOMIC_DEVICE mask match(mask lanes, std::uint32_t word) {
    return __match_any_sync(lanes, word);
  }
#endif
};

}  // namespace floatomic::detail
#endif
