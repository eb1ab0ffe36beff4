// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>

#if defined(FLOATOMIC_PASS_SYCL)
#include <sycl/sycl.hpp>

namespace floatomic::detail {

#if defined(__SPIR__) || defined(__SPIRV__)
// SYCL's own group functions need every work-item of the sub-group, and an atomic call may stand in
// any branch of any kernel. SPIR-V's non-uniform instructions take whichever work-items are there.
// They run in step, so no call needs a mask to wait for. One mask type serves up to 64 lanes.
struct sub_group_lanes {
  using mask = word64;
  static constexpr bool matches = false, reduces = false;

  // SPIR-V has this in every kernel. SYCL's get_sub_group() is defined only in an nd_range kernel.
  static FLOATOMIC_FUNCTION int id() {
    return static_cast<int>(__spirv_SubgroupLocalInvocationId());
  }

  static FLOATOMIC_FUNCTION mask active() { return ballot(~mask{0}, true); }
  static FLOATOMIC_FUNCTION int highest(mask lanes) { return 63 - __builtin_clzll(lanes); }
  static FLOATOMIC_FUNCTION int count(mask lanes) { return __builtin_popcountll(lanes); }

  static FLOATOMIC_FUNCTION mask ballot(mask lanes, bool vote) {
    const auto words = __spirv_GroupNonUniformBallot(__spv::Scope::Subgroup, vote);
    return (words[0] | mask{words[1]} << 32) & lanes;
  }

  static FLOATOMIC_FUNCTION void sync(mask /*lanes*/) {
    sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::sub_group);
  }

  static FLOATOMIC_FUNCTION std::uint32_t shuffle(mask /*lanes*/, std::uint32_t word, int source) {
    return __spirv_GroupNonUniformShuffle(__spv::Scope::Subgroup, word,
                                          static_cast<std::uint32_t>(source & 63));
  }
};
#else
using sub_group_lanes = void;  // SYCL on NVIDIA and AMD has no such instructions.
#endif

}  // namespace floatomic::detail
#endif
