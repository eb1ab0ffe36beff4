// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>

#if defined(FLOATOMIC_PASS_NVIDIA)
namespace floatomic::detail {

struct warp_instructions {
  using mask = unsigned;
  static constexpr bool matches = __CUDA_ARCH__ >= 700, reduces = __CUDA_ARCH__ >= 800;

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

#if __CUDA_ARCH__ >= 800
  // Not __reduce_max_sync and __reduce_or_sync, whose two arguments Clang 19 swaps.
  static FLOATOMIC_DEVICE std::uint32_t greatest(mask lanes, std::uint32_t word) {
    asm volatile("redux.sync.max.u32 %0, %0, %1;" : "+r"(word) : "r"(lanes));
    return word;
  }

  static FLOATOMIC_DEVICE std::uint32_t bitwise_or(mask lanes, std::uint32_t word) {
    asm volatile("redux.sync.or.b32 %0, %0, %1;" : "+r"(word) : "r"(lanes));
    return word;
  }
#endif

#if __CUDA_ARCH__ >= 700
  static FLOATOMIC_DEVICE mask match(mask lanes, std::uint32_t word) {
    return __match_any_sync(lanes, word);
  }

  static FLOATOMIC_DEVICE bool all_match(mask lanes, word64 word) {
    int are_same;
    __match_all_sync(lanes, word, &are_same);
    return are_same != 0;
  }
#endif
};

}  // namespace floatomic::detail
#endif
