// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/primitives.hpp>

#if defined(FLOATOMIC_PASS_AMD)
#include <floatomic/backends/hip/global_add.hpp>
#include <floatomic/backends/hip/wave.hpp>

namespace floatomic::detail {

// Before the MI300 and gfx12, float add, integer min and max and the bitwise instructions do
// nothing on fine-grained memory.
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__) || \
    defined(__gfx9_4_generic__) || defined(__GFX12__)
inline constexpr bool works_on_any_memory = true;
#else
inline constexpr bool works_on_any_memory = false;
#endif

// What the flags say of fine-grained memory. In older Clangs, -munsafe-fp-atomics promises that
// there is none. In those with atomic attributes it only means -fatomic-ignore-denormal-mode, and
// the promise is the default, which -fatomic-fine-grained-memory withdraws without a trace in any
// macro. There the compiler's own builtins must choose between the instruction and a loop.
enum class memory_flags { promise_nothing, promise_coarse_grained, known_to_compiler };

#if !defined(__AMDGCN_UNSAFE_FP_ATOMICS__)
constexpr memory_flags given_flags = memory_flags::promise_nothing;
#elif __has_extension(clang_atomic_attributes)
constexpr memory_flags given_flags = memory_flags::known_to_compiler;
#else
constexpr memory_flags given_flags = memory_flags::promise_coarse_grained;
#endif

class hip_primitives : public basic_primitives {
  template <class S>
  static constexpr bool is_known_safe = S::is_coarse_grained || works_on_any_memory;

  template <class S>
  static constexpr bool compiler_chooses =
      !is_known_safe<S> && given_flags == memory_flags::known_to_compiler;

  // Whether instructions may be used beyond those that PCIe carries: integer add, swap and CAS.
  // Where they work on host memory at all, they are not atomic against the CPU.
  template <class S, region Region>
  static constexpr bool stays_on_gpu =
      Region == region::scratch ||
      (!S::in_system && (is_known_safe<S> || given_flags != memory_flags::promise_nothing));

  // Before version 22, a Clang that should choose keeps the integer instructions on any memory.
  template <class S, region Region>
  static constexpr bool has_integer_instructions =
      stays_on_gpu<S, Region> &&
      (Region == region::scratch || !compiler_chooses<S> || __clang_major__ >= 22);

  template <class Number>
  static constexpr bool has_scratch_add =
      std::is_same_v<Number, float> || has_global_add<Number, true>;

  template <class Number, class S, region Region, bool Returns>
  static constexpr bool has_float_add =
      stays_on_gpu<S, Region> &&
      (Region == region::scratch ? has_scratch_add<Number> : has_global_add<Number, Returns>);

  template <class S>
  static constexpr int scope = S::in_block    ? __HIP_MEMORY_SCOPE_WORKGROUP
                               : S::in_system ? __HIP_MEMORY_SCOPE_SYSTEM
                                              : __HIP_MEMORY_SCOPE_AGENT;

  template <class T>
  static FLOATOMIC_DEVICE auto* lds_address(T* cell) {
    return (__attribute__((address_space(3))) T*)cell;
  }

  // The builtin takes no order that depends on a template argument.
  static FLOATOMIC_DEVICE void fence(int order, bool in_block) {
#define FLOATOMIC_FENCE(ORDER)                                                  \
  if (order == (ORDER) && in_block) __builtin_amdgcn_fence(ORDER, "workgroup"); \
  if (order == (ORDER) && !in_block) __builtin_amdgcn_fence(ORDER, "agent");
    FLOATOMIC_FENCE(__ATOMIC_ACQUIRE)
    FLOATOMIC_FENCE(__ATOMIC_RELEASE)
    FLOATOMIC_FENCE(__ATOMIC_SEQ_CST)
#undef FLOATOMIC_FENCE
  }

  // Inlined as text, as Clang's atomic attributes reach only the builtins written inside them.
#define FLOATOMIC_INTEGER_BUILTIN                                           \
  if constexpr (I == instruction::min) {                                    \
    return __hip_atomic_fetch_min(cell, value, builtin_order<S>, scope<S>); \
  } else if constexpr (I == instruction::max) {                             \
    return __hip_atomic_fetch_max(cell, value, builtin_order<S>, scope<S>); \
  } else if constexpr (I == instruction::bit_and) {                         \
    return __hip_atomic_fetch_and(cell, value, builtin_order<S>, scope<S>); \
  } else if constexpr (I == instruction::bit_or) {                          \
    return __hip_atomic_fetch_or(cell, value, builtin_order<S>, scope<S>);  \
  } else {                                                                  \
    return __hip_atomic_fetch_xor(cell, value, builtin_order<S>, scope<S>); \
  }

  template <class S, instruction I, class Pointer, class Integer>
  static FLOATOMIC_DEVICE Integer fetch_integer_at(Pointer cell, Integer value) {
#if __has_extension(clang_atomic_attributes)
    if constexpr (compiler_chooses<S>) {
      // Unless memory may be remote, Clang keeps the instruction even for fine-grained memory.
      [[clang::atomic(remote_memory)]] { FLOATOMIC_INTEGER_BUILTIN }
    }
#endif
    FLOATOMIC_INTEGER_BUILTIN
  }
#undef FLOATOMIC_INTEGER_BUILTIN

  // The integer instructions that PCIe does not carry.
  template <class S, instruction I, class Integer>
  static FLOATOMIC_DEVICE Integer fetch_integer(Integer* cell, Integer value) {
    if constexpr (has_integer_instructions<S, region::global>) {
      return fetch_integer_at<S, I>(cell, value);
    } else {
      return fetch_integer_at<S, I>(lds_address(cell), value);
    }
  }

 public:
  template <class Word>
  static constexpr bool swaps = sizeof(Word) == 4 || sizeof(Word) == 8;

  template <instruction I, class Number, class S, region Region, bool Returns>
  static constexpr bool has_native =
      I == instruction::add ? is_full_integer<Number> || has_float_add<Number, S, Region, Returns>
                            : is_full_integer<Number> && has_integer_instructions<S, Region>;

  template <int FractionBits>
  static constexpr bool converts_half = FractionBits == 10;

  template <int FractionBits>
  static FLOATOMIC_DEVICE float widen(std::uint16_t bits) {
    return static_cast<float>(from_bytes<_Float16>(bits));
  }

  template <int FractionBits>
  static FLOATOMIC_DEVICE std::uint16_t narrow(float x) {
    return to_word(static_cast<_Float16>(x));
  }

  using lanes = wave;

  static FLOATOMIC_DEVICE bool is_global(const void* address) {
    return !__builtin_amdgcn_is_shared(address) && !is_on_stack(address);
  }

  static FLOATOMIC_DEVICE bool is_on_stack(const void* address) {
    return __builtin_amdgcn_is_private(address);
  }

  static constexpr bool has_senders = true;

  using in_block = settings<block_scope>;

  template <class Word>
  static FLOATOMIC_DEVICE Word load_scratch(const Word* cell) {
    return load<in_block>(cell);
  }

  static FLOATOMIC_DEVICE word128 load_scratch(const word128* cell) {
    return {load_scratch(&cell->low), load_scratch(&cell->high)};
  }

  template <class Word>
  static FLOATOMIC_DEVICE Word exchange_scratch(Word* cell, Word value) {
    return exchange<in_block>(cell, value);
  }

  template <class Word>
  static FLOATOMIC_DEVICE Word compare_exchange_scratch(Word* cell, Word expected, Word desired) {
    return compare_exchange<in_block>(cell, expected, desired);
  }

  static FLOATOMIC_DEVICE std::uint32_t add_scratch(std::uint32_t* cell, std::uint32_t value) {
    return __hip_atomic_fetch_add(cell, value, __ATOMIC_RELAXED, scope<in_block>);
  }

  // HSA's dispatch packet has the size of all the scratch memory in its eighth word. A place counts
  // from the very start, as only a kernel, and no function that it calls, knows its static part.
  static FLOATOMIC_DEVICE std::uint32_t scratch_end() {
    // Only this kind of cast enters or leaves an address space.
    return ((const std::uint32_t*)__builtin_amdgcn_dispatch_ptr())[7] & ~15U;
  }

  static FLOATOMIC_DEVICE void* scratch_at(std::uint32_t place) {
    return (char*)(__attribute__((address_space(3))) char*)std::uintptr_t{place};
  }

  static FLOATOMIC_DEVICE int thread_in_block() {
    return static_cast<int>(__builtin_amdgcn_workitem_id_y() * __builtin_amdgcn_workgroup_size_x() +
                            __builtin_amdgcn_workitem_id_x());
  }

  static FLOATOMIC_DEVICE int threads_in_block() {
    return __builtin_amdgcn_workgroup_size_y() * __builtin_amdgcn_workgroup_size_x();
  }

  static FLOATOMIC_DEVICE int block_in_grid() {
    return static_cast<int>(__builtin_amdgcn_workgroup_id_x());
  }

  template <class S, class Word>
  static FLOATOMIC_DEVICE Word load(const Word* cell) {
    return __hip_atomic_load(cell, (builtin_order<S, true, false>), scope<S>);
  }

  template <class S, class Word>
  static FLOATOMIC_DEVICE void store(Word* cell, Word value) {
    __hip_atomic_store(cell, value, (builtin_order<S, false, true>), scope<S>);
  }

  template <class S, class Word>
  static FLOATOMIC_DEVICE Word exchange(Word* cell, Word value) {
    return __hip_atomic_exchange(cell, value, builtin_order<S>, scope<S>);
  }

  template <class S, class Word>
  static FLOATOMIC_DEVICE Word compare_exchange(Word* cell, Word expected, Word desired) {
    __hip_atomic_compare_exchange_strong(cell, &expected, desired, builtin_order<S>,
                                         (builtin_order<S, true, false>), scope<S>);
    return expected;
  }

  template <class S, bool Returns, class Number>
  static FLOATOMIC_DEVICE Number add(Number* cell, Number value) {
    constexpr bool adds_in_global = has_float_add<Number, S, region::global, Returns>;
    if constexpr (std::is_integral_v<Number> || (adds_in_global && compiler_chooses<S>)) {
      return __hip_atomic_fetch_add(cell, value, builtin_order<S>, scope<S>);
    } else if constexpr (adds_in_global) {
      if (!__builtin_amdgcn_is_shared(cell)) {
        fence(builtin_order<S, false, true>, S::in_block);
        const Number old = detail::global_add(cell, value);
        fence(builtin_order<S, true, false>, S::in_block);
        return old;
      }
    }
    return __hip_atomic_fetch_add(lds_address(cell), value, builtin_order<S>, scope<S>);
  }

  template <class S, instruction I, bool Returns, class Word>
  static FLOATOMIC_DEVICE Word fetch_bits(Word* cell, Word value) {
    return fetch_integer<S, I>(cell, value);
  }

  template <class S, bool IsMax, bool Returns = true, class Integer>
  static FLOATOMIC_DEVICE Integer fetch_extreme(Integer* cell, Integer value) {
    constexpr instruction which = IsMax ? instruction::max : instruction::min;
    return fetch_integer<S, which>(cell, value);
  }

  static FLOATOMIC_DEVICE void stop(const char* message) {
    __assert_fail(message, __FILE__, __LINE__, "floatomic");
  }
};

}  // namespace floatomic::detail
#endif
