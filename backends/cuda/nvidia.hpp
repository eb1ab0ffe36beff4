// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/primitives.hpp>

#if defined(FLOATOMIC_PASS_NVIDIA)
#include <floatomic/backends/cuda/backoff.hpp>
#include <floatomic/backends/cuda/warp.hpp>

namespace floatomic::detail {

#if defined(__NVCC__)
inline constexpr int cuda_version = __CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10;
#else
// Clang writes no newer PTX than that of the last toolkit it knows, whichever one is installed.
inline constexpr int last_known_cuda = __clang_major__ <= 16   ? 11080
                                       : __clang_major__ == 17 ? 12010
                                       : __clang_major__ == 18 ? 12030
                                                               : CUDA_VERSION;
inline constexpr int cuda_version = CUDA_VERSION < last_known_cuda ? CUDA_VERSION : last_known_cuda;
#endif

// What NVIDIA's hardware offers, through intrinsics and PTX alike.
struct nvidia_primitives : basic_primitives {
  static constexpr std::size_t widest_word = __CUDA_ARCH__ >= 900 && cuda_version >= 12040 ? 16 : 8;

  template <class Word>
  static constexpr bool swaps = sizeof(Word) >= 4;

  template <class Number, region Region>
  static constexpr bool has_add =
      is_full_integer<Number> || std::is_same_v<Number, float> ||
      (std::is_same_v<Number, double> && __CUDA_ARCH__ >= 600) ||
      (std::is_same_v<Number, pack<float, 2>> && Region == region::global && __CUDA_ARCH__ >= 900 &&
       cuda_version >= 12010);

  template <instruction I, class Number, class S, region Region, bool Returns>
  static constexpr bool has_native = (I == instruction::add && has_add<Number, Region>) ||
                                     ((is_extreme<I> || is_bitwise<I>) && is_full_integer<Number>);

  // In another block's shared memory, a 64-bit atom.min or atom.max is a plain load and store.
  // Shared memory lacks the 64-bit bitwise instructions just as it lacks those.
  template <class T>
  static FLOATOMIC_DEVICE bool has_extreme_at(const T* cell) {
    return __CUDA_ARCH__ < 900 || sizeof(T) < 8 || is_global(cell) || __isShared(cell) != 0;
  }

  template <int FractionBits>
  static constexpr bool converts_half = FractionBits == 10 || __CUDA_ARCH__ >= 800;

  template <int FractionBits>
  static FLOATOMIC_DEVICE float widen(std::uint16_t bits) {
    if constexpr (FractionBits == 10) {
      float x;
      asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
      return x;
    } else {
      return __uint_as_float(std::uint32_t{bits} << 16);
    }
  }

  template <int FractionBits>
  static FLOATOMIC_DEVICE std::uint16_t narrow(float x) {
    std::uint16_t bits;
    if constexpr (FractionBits == 10) {
      asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    } else {
      asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    }
    return bits;
  }

  using lanes = warp;
#if __CUDA_ARCH__ >= 700
  using backoff = queue_backoff;
#endif

  static FLOATOMIC_DEVICE bool is_global(const void* address) { return __isGlobal(address) != 0; }

  template <class T>
  static FLOATOMIC_DEVICE T* in_global(T* address) {
    return static_cast<T*>(__cvta_global_to_generic(global_address(address)));
  }

  static constexpr bool has_senders = true;

  template <class Word>
  static FLOATOMIC_DEVICE Word load_scratch(const Word* cell) {
    return *static_cast<const volatile Word*>(cell);
  }

  static FLOATOMIC_DEVICE word128 load_scratch(const word128* cell) {
    word128 found;
    asm volatile("ld.volatile.shared.v2.u64 {%0, %1}, [%2];"
                 : "=l"(found.low), "=l"(found.high)
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(cell))));
    return found;
  }

  template <class Word>
  static FLOATOMIC_DEVICE Word exchange_scratch(Word* cell, Word value) {
    return atomicExch(cell, value);
  }

  template <class Word>
  static FLOATOMIC_DEVICE Word compare_exchange_scratch(Word* cell, Word expected, Word desired) {
    return atomicCAS(cell, expected, desired);
  }

  static FLOATOMIC_DEVICE std::uint32_t add_scratch(std::uint32_t* cell, std::uint32_t value) {
    return atomicAdd(cell, value);
  }

  static FLOATOMIC_DEVICE std::uint32_t scratch_end() {
    extern __shared__ uint4 floatomic_scratch[];
    return static_cast<std::uint32_t>(__cvta_generic_to_shared(floatomic_scratch)) +
           (scratch_bytes() & ~15U);
  }

  static FLOATOMIC_DEVICE void* scratch_at(std::uint32_t place) {
    return __cvta_shared_to_generic(place);
  }

  // Kokkos' own grids are seldom deep and yet narrow.
  static __device__ __forceinline__ unsigned launch_mark() {
    return gridDim.y == 1 ? gridDim.z : 1;
  }

  // In a function that has scratch atomics outside any loop, ptxas lets lanes pass each other, and
  // then those of a caller's ragged loop never meet again. So this is a loop of one turn, which the
  // compiler cannot tell. It changes the arguments, or more would be kept in registers for a second
  // turn.
  template <class Use, class... Arguments>
  static __device__ __forceinline__ void keeping_lanes_together(Use use, Arguments... arguments) {
    FLOATOMIC_KEEP_ROLLED
    for (unsigned turns = 1 + (scratch_bytes() >> 31); turns > 0; --turns) {
      use(arguments...);
      ((arguments = {}), ...);
    }
  }

  // Or nvcc keeps the offset of each of a stencil's cells in registers, and few warps can run.
  static __device__ __forceinline__ std::size_t in_order(std::size_t sum) {
    asm("" : "+l"(sum));
    return sum;
  }

  // Lanes that have parted take long to look, and seldom find anything. A small grid has too few
  // threads to hide that time.
  static __device__ __forceinline__ bool is_worth_a_look() {
    const unsigned threads =
        blockDim.x * blockDim.y * blockDim.z * gridDim.x * gridDim.y * gridDim.z;
    return (__activemask() | (threads < 1 << 17 ? 0 : ~0U)) == ~0U;
  }

  static FLOATOMIC_DEVICE int threads_in_block() {
    return static_cast<int>(blockDim.y * blockDim.x);
  }
  static FLOATOMIC_DEVICE int thread_in_block() {
    return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
  }
  static FLOATOMIC_DEVICE int block_in_grid() { return static_cast<int>(blockIdx.x); }

  // Not __isLocal, on which nvcc 13.0 can crash if a pointer may be either local or global.
  static FLOATOMIC_DEVICE bool is_on_stack(const void* address) {
    return !is_global(address) && __isShared(address) == 0 && !is_in_cluster(address);
  }

  static FLOATOMIC_DEVICE void stop(const char* message) {
    __assert_fail(message, __FILE__, __LINE__, "floatomic");
  }

 protected:
  // Opaque on purpose. If nvcc sees a pointer reach a global-only instruction, under whatever
  // guard, it may take the pointer for global everywhere, and turn a scratch address into null.
  static FLOATOMIC_DEVICE word64 global_address(const void* cell) {
    word64 address;
    asm("cvta.to.global.u64 %0, %1;" : "=l"(address) : "l"(cell));
    return address;
  }

 private:
  static FLOATOMIC_DEVICE unsigned scratch_bytes() {
    unsigned bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    return bytes;
  }

  // Whether the address lies in the shared memory of any block of this block's cluster.
  static FLOATOMIC_DEVICE bool is_in_cluster([[maybe_unused]] const void* address) {
#if __CUDA_ARCH__ < 900
    return false;
#elif defined(__NVCC__)
    return __isClusterShared(address) != 0;
#else
    unsigned answer;  // Clang 16 lacks the intrinsic.
    asm("{ .reg .pred p; isspacep.shared::cluster p, %1; selp.u32 %0, 1, 0, p; }"
        : "=r"(answer)
        : "l"(address));
    return answer != 0;
#endif
  }
};

}  // namespace floatomic::detail
#endif
