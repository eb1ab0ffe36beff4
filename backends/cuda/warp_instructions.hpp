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

  // The lanes that run this very instruction together. It is inlined even at -G, which
  // __activemask() is not: in a function of its own, lanes from unrelated callers could meet.
  //
  // Setting the lane's own bit changes no value, and must stay. ptxas takes the bare result of
  // activemask to be the same in all lanes that ever run together, and so checks one lane's mask
  // for all. But lanes with different masks do merge, where a branch ends. A lane could then pass
  // a step that the rest of its mask had yet to reach, and those would wait for it for ever. For a
  // mask that depends on the lane, ptxas checks each lane's own, as PTX specifies.
  static __device__ __forceinline__ mask active() {
    mask lanes;
    asm volatile("activemask.b32 %0;" : "=r"(lanes));
    return lanes | 1U << id();
  }

  static FLOATOMIC_DEVICE mask ballot(mask lanes, bool vote) { return __ballot_sync(lanes, vote); }
  static FLOATOMIC_DEVICE void sync(mask lanes) { __syncwarp(lanes); }
  static FLOATOMIC_DEVICE int count(mask lanes) { return __popc(lanes); }

  static FLOATOMIC_DEVICE int highest(mask lanes) {
    int lane;  // One instruction, where 31 - __clz(lanes) can be three.
    asm("bfind.u32 %0, %1;" : "=r"(lane) : "r"(lanes));
    return lane;
  }

  static FLOATOMIC_DEVICE std::uint32_t shuffle(mask lanes, std::uint32_t word, int source) {
    return __shfl_sync(lanes, word, source);
  }

  // The word of the lane just below. Lane 0 gets its own; a missing lane gives any word.
  static FLOATOMIC_DEVICE std::uint32_t shuffle_up(mask lanes, std::uint32_t word) {
    return __shfl_up_sync(lanes, word, 1);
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

  // Spelled out, as nvcc makes half as many instructions again of it.
  static FLOATOMIC_DEVICE mask alike(mask lanes, std::uint32_t word) {
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, %1; @!p not.b32 %0, %0; "
        "}"
        : "+r"(word)
        : "r"(lanes));
    return word;
  }

  template <class Word>
  static FLOATOMIC_DEVICE bool all_match(mask lanes, Word word) {
    int are_same;
    __match_all_sync(lanes, word, &are_same);
    return are_same != 0;
  }
#endif
};

}  // namespace floatomic::detail
#endif
