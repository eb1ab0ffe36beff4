// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/backends/cuda/nvidia.hpp>
#include <floatomic/detail/base/narrow_word.hpp>

namespace floatomic::backend {

/// The CUDA toolkit's intrinsics.
struct cuda : detail::option<detail::axis::backend> {
  static constexpr const char* name = "cuda";
};

}  // namespace floatomic::backend

#if defined(FLOATOMIC_PASS_NVIDIA)
namespace floatomic::detail {

// CUDA puts the scope into an intrinsic's name. Before sm_60 there is only one.
#if __CUDA_ARCH__ >= 600
#define FLOATOMIC_SCOPED(intrinsic, ...)    \
  if constexpr (S::in_block) {              \
    return intrinsic##_block(__VA_ARGS__);  \
  } else if constexpr (S::in_system) {      \
    return intrinsic##_system(__VA_ARGS__); \
  } else {                                  \
    return intrinsic(__VA_ARGS__);          \
  }
#else
#define FLOATOMIC_SCOPED(intrinsic, ...) return intrinsic(__VA_ARGS__);
#endif

class cuda_primitives : public nvidia_primitives {
  // The intrinsics are relaxed, so fences around one supply the order.
  template <class S, bool Reads = true, bool Writes = true>
  struct fenced {
    FLOATOMIC_DEVICE fenced() { fence<S::is_sequential || (Writes && S::releases)>(); }
    FLOATOMIC_DEVICE ~fenced() { fence<Reads && S::acquires>(); }

    template <bool Needed>
    static FLOATOMIC_DEVICE void fence() {
      if constexpr (!Needed) {
        asm volatile("" ::: "memory");  // The word aliases a cell of another type.
      } else if constexpr (S::in_block) {
        __threadfence_block();
      } else if constexpr (S::in_system) {
        __threadfence_system();
      } else {
        __threadfence();
      }
    }
  };

  // nvcc warns of atomics on a stack variable even where is_on_stack rules them out.
  template <class T>
  static FLOATOMIC_DEVICE T* opaque(T* cell) {
    asm("" : "+l"(cell));
    return cell;
  }

 public:
#if !defined(__NVCC__)
  // Clang 19 compiles the unsigned atomicMin and atomicMax of other scopes as signed ones.
  template <instruction I, class Number, class S, region Region, bool Returns>
  static constexpr bool has_native = nvidia_primitives::has_native<I, Number, S, Region, Returns> &&
                                     !(is_extreme<I> && (S::in_block || S::in_system));
#endif

  template <class S, class Word>
  static FLOATOMIC_DEVICE Word load(const Word* cell) {
    const fenced<S, true, false> order;
#if defined(__NVCC__) && __CUDA_ARCH__ >= 700 && \
    __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    Word found;
    auto* const source = opaque(const_cast<Word*>(cell));
    if constexpr (S::in_block) {
      __nv_atomic_load(source, &found, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
    } else if constexpr (S::in_system) {
      __nv_atomic_load(source, &found, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_SYSTEM);
    } else {
      __nv_atomic_load(source, &found, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
    }
    return found;
#else
    if constexpr (sizeof(Word) == 16) {
      return atomicCAS_system(const_cast<Word*>(cell), Word{}, Word{});
    } else {
      return *static_cast<const volatile Word*>(cell);
    }
#endif
  }

  template <class S, class Word>
  static FLOATOMIC_DEVICE void store(Word* cell, Word value) {
    if constexpr (sizeof(Word) == 16) {
      exchange<S>(cell, value);
    } else if (__CUDA_ARCH__ < 700 && !is_global(cell)) {
      // These GPUs do not promise that an atomic in shared memory is atomic against a plain store.
      exchange<S>(cell, value);
    } else {
      const fenced<S, false, true> order;
      *static_cast<volatile Word*>(cell) = value;
    }
  }

  template <class S, class Word>
  static FLOATOMIC_DEVICE Word exchange(Word* cell, Word value) {
    const fenced<S> order;
    FLOATOMIC_SCOPED(atomicExch, opaque(cell), value)
  }

  template <class S, class Word>
  static FLOATOMIC_DEVICE Word compare_exchange(Word* cell, Word expected, Word desired) {
    if constexpr (sizeof(Word) == 2) {
      // The intrinsic for 16 bits has no scopes.
#if __CUDA_ARCH__ >= 700
      if constexpr (!S::in_system) {
        const fenced<S> order;
        return atomicCAS(opaque(cell), expected, desired);
      } else
#endif
        return detail::compare_exchange_narrow<cuda_primitives, S>(cell, expected, desired);
    } else {
      const fenced<S> order;
      FLOATOMIC_SCOPED(atomicCAS, opaque(cell), expected, desired)
    }
  }

  template <class S, bool Returns, class Number>
  static FLOATOMIC_DEVICE Number add(Number* cell, Number value) {
    const fenced<S> order;
    if (std::is_class_v<Number> || is_global(cell)) {
      auto* const global = static_cast<Number*>(__cvta_global_to_generic(global_address(cell)));
      FLOATOMIC_SCOPED(atomicAdd, global, value)
    }
    FLOATOMIC_SCOPED(atomicAdd, opaque(cell), value)
  }

  template <class S, bool Returns, int Count>
  static FLOATOMIC_DEVICE pack<float, Count> add(pack<float, Count>* cell,
                                                 pack<float, Count> value) {
    using vector = std::conditional_t<Count == 2, float2, float4>;
    return from_bytes<pack<float, Count>>(
        add<S, Returns>(reinterpret_cast<vector*>(cell), from_bytes<vector>(value)));
  }

  template <class S, instruction I, bool Returns, class Word>
  static FLOATOMIC_DEVICE Word fetch_bits(Word* cell, Word value) {
    const fenced<S> order;
    if constexpr (I == instruction::bit_and) {
      FLOATOMIC_SCOPED(atomicAnd, opaque(cell), value)
    } else if constexpr (I == instruction::bit_or) {
      FLOATOMIC_SCOPED(atomicOr, opaque(cell), value)
    } else {
      FLOATOMIC_SCOPED(atomicXor, opaque(cell), value)
    }
  }

  template <class S, bool IsMax, bool Returns = true, class Integer>
  static FLOATOMIC_DEVICE Integer fetch_extreme(Integer* cell, Integer value) {
    const fenced<S> order;
    if constexpr (IsMax) {
      FLOATOMIC_SCOPED(atomicMax, opaque(cell), value)
    } else {
      FLOATOMIC_SCOPED(atomicMin, opaque(cell), value)
    }
  }
};

#undef FLOATOMIC_SCOPED

template <class Native>
struct primitives_of<backend::cuda, Native> {
  using type = cuda_primitives;
};

}  // namespace floatomic::detail
#endif
