// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Floating-point atomics for OpenCL C 1.2 and later:
//
//   T floatomic_fetch_{add,min,max}_{f32,f64,f32x2}_{global,local}(volatile SPACE T* cell, T value)
//
// T is float, double or float2. Each call is relaxed and returns the old value. min and max ignore
// NaNs and rank -0 below +0. A float2 combines member by member and is updated as a whole.
//
// FLOATOMIC_OPENCL_FORCE_CAS    makes every function a compare-and-swap loop.
// FLOATOMIC_OPENCL_BEFORE_SM60  is for NVIDIA GPUs that have no instruction for double add.

#ifndef FLOATOMIC_OPENCL_H
#define FLOATOMIC_OPENCL_H

// ---- What the device offers ---------------------------------------------------------------------

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#if defined(__NV_CL_C_VERSION) || defined(__NVPTX__)
#define FLOATOMIC_NVIDIA
#endif

// From OpenCL C 2.0 on, an atomic can state its scope; 3.0 makes the device's scope optional.
// NVIDIA has no need of that, as its older atomics are PTX's, which span the device.
#if __OPENCL_C_VERSION__ >= 200 && !defined(FLOATOMIC_NVIDIA)
#define FLOATOMIC_EXPLICIT_LOCAL
#if __OPENCL_C_VERSION__ < 300 || defined(__opencl_c_atomic_scope_device)
#define FLOATOMIC_EXPLICIT_GLOBAL
#endif
#endif

#ifndef FLOATOMIC_OPENCL_FORCE_CAS
#define FLOATOMIC_FAST_LOCAL
// AMD GPUs silently drop float add and integer min/max on fine-grained memory, and a kernel cannot
// tell which kind it was given.
#if !defined(__AMDGCN__) && !defined(__AMD__)
#define FLOATOMIC_FAST_GLOBAL
#endif
#ifdef FLOATOMIC_NVIDIA
#define FLOATOMIC_PTX
#endif
// Only the extension's add is used: its min and max may keep a signalling NaN or either zero.
#if defined(cl_ext_float_atomics) && defined(FLOATOMIC_EXPLICIT_LOCAL)
#define FLOATOMIC_EXTENSION_LOCAL
#if defined(FLOATOMIC_FAST_GLOBAL) && defined(FLOATOMIC_EXPLICIT_GLOBAL)
#define FLOATOMIC_EXTENSION_GLOBAL
#endif
#endif
#endif

// ---- Integer atomics ----------------------------------------------------------------------------
// The methods need three: `load`, `swap_if`, which returns what it found, and `extreme`, a min or
// max. The explicit forms come first, because the older ones state no scope, and on the way to
// SPIR-V they get only the work-group's.

#define FLOATOMIC_EXPLICIT_EXTREME(Int, space, scope)                                      \
  static inline Int floatomic_detail_extreme_##Int##_##space(                              \
      bool is_max, volatile space Int* cell, Int value) {                                  \
    volatile space atomic_##Int* const object = (volatile space atomic_##Int*)cell;        \
    return is_max ? atomic_fetch_max_explicit(object, value, memory_order_relaxed, scope)  \
                  : atomic_fetch_min_explicit(object, value, memory_order_relaxed, scope); \
  }

#define FLOATOMIC_EXPLICIT_ATOMICS(Bits, Signed, space, scope)                                     \
  static inline Bits floatomic_detail_load_##Bits##_##space(volatile space Bits* cell) {           \
    return atomic_load_explicit((volatile space atomic_##Bits*)cell, memory_order_relaxed, scope); \
  }                                                                                                \
  static inline Bits floatomic_detail_swap_if_##Bits##_##space(volatile space Bits* cell,          \
                                                               Bits old, Bits next) {              \
    atomic_compare_exchange_strong_explicit((volatile space atomic_##Bits*)cell, &old, next,       \
                                            memory_order_relaxed, memory_order_relaxed, scope);    \
    return old;                                                                                    \
  }                                                                                                \
  FLOATOMIC_EXPLICIT_EXTREME(Bits, space, scope)                                                   \
  FLOATOMIC_EXPLICIT_EXTREME(Signed, space, scope)

// OpenCL C 1.2 has no atomic load. A volatile one serves, but may tear at 64 bits on an unknown
// device. may_alias keeps it behind the caller's own float stores.
typedef uint __attribute__((may_alias)) floatomic_detail_word32;
typedef ulong __attribute__((may_alias)) floatomic_detail_word64;
#define FLOATOMIC_LOAD_uint(space, cell) (*(volatile space floatomic_detail_word32*)(cell))
#if defined(FLOATOMIC_NVIDIA) || defined(__AMDGCN__) || defined(__x86_64__) || defined(__aarch64__)
#define FLOATOMIC_LOAD_ulong(space, cell) (*(volatile space floatomic_detail_word64*)(cell))
#else
#define FLOATOMIC_LOAD_ulong(space, cell) atom_cmpxchg(cell, (ulong)0, (ulong)0)
#endif

// `prefix` is how the older forms are spelled: atomic for 32 bits, atom for 64.
#define FLOATOMIC_OLDER_EXTREME(Int, prefix, space)                        \
  static inline Int floatomic_detail_extreme_##Int##_##space(              \
      bool is_max, volatile space Int* cell, Int value) {                  \
    return is_max ? prefix##_max(cell, value) : prefix##_min(cell, value); \
  }

#define FLOATOMIC_OLDER_LOAD_AND_SWAP(Bits, prefix, space)                                \
  static inline Bits floatomic_detail_load_##Bits##_##space(volatile space Bits* cell) {  \
    return FLOATOMIC_LOAD_##Bits(space, cell);                                            \
  }                                                                                       \
  static inline Bits floatomic_detail_swap_if_##Bits##_##space(volatile space Bits* cell, \
                                                               Bits old, Bits next) {     \
    return prefix##_cmpxchg(cell, old, next);                                             \
  }

#define FLOATOMIC_OLDER_ATOMICS(Bits, Signed, prefix, space) \
  FLOATOMIC_OLDER_LOAD_AND_SWAP(Bits, prefix, space)         \
  FLOATOMIC_OLDER_EXTREME(Bits, prefix, space)               \
  FLOATOMIC_OLDER_EXTREME(Signed, prefix, space)

#ifdef FLOATOMIC_EXPLICIT_GLOBAL
FLOATOMIC_EXPLICIT_ATOMICS(uint, int, global, memory_scope_device)
#else
FLOATOMIC_OLDER_ATOMICS(uint, int, atomic, global)
#endif
#ifdef FLOATOMIC_EXPLICIT_LOCAL
FLOATOMIC_EXPLICIT_ATOMICS(uint, int, local, memory_scope_work_group)
#else
FLOATOMIC_OLDER_ATOMICS(uint, int, atomic, local)
#endif

// At 64 bits, min, max and every explicit form need the second extension too.
#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#ifdef FLOATOMIC_EXPLICIT_GLOBAL
FLOATOMIC_EXPLICIT_ATOMICS(ulong, long, global, memory_scope_device)
#else
FLOATOMIC_OLDER_ATOMICS(ulong, long, atom, global)
#endif
#ifdef FLOATOMIC_EXPLICIT_LOCAL
FLOATOMIC_EXPLICIT_ATOMICS(ulong, long, local, memory_scope_work_group)
#else
FLOATOMIC_OLDER_ATOMICS(ulong, long, atom, local)
#endif
#elif defined(cl_khr_int64_base_atomics)
FLOATOMIC_OLDER_LOAD_AND_SWAP(ulong, atom, global)
FLOATOMIC_OLDER_LOAD_AND_SWAP(ulong, atom, local)
#endif

// ---- The rules ----------------------------------------------------------------------------------
// Values travel as bits, which -cl-fast-relaxed-math cannot assume anything about.

typedef enum {
  floatomic_detail_add,
  floatomic_detail_min,
  floatomic_detail_max
} floatomic_detail_operation;

// `beats` compares in the order -NaN < -inf < -0 < +0 < +inf < +NaN. That is the order of the bits
// as signed integers, except that two negative values compare in reverse.
#define FLOATOMIC_RULES(type, Real, Bits, Signed, infinity)                                        \
  static inline bool floatomic_detail_is_nan_##type(Bits x) { return (x << 1) > (infinity << 1); } \
  static inline bool floatomic_detail_beats_##type(floatomic_detail_operation op, Bits a,          \
                                                   Bits b) {                                       \
    const bool above = as_##Signed(a & b) < 0 ? a < b : as_##Signed(a) > as_##Signed(b);           \
    return a != b && above == (op == floatomic_detail_max);                                        \
  }                                                                                                \
  static inline Bits floatomic_detail_combine_##type(floatomic_detail_operation op, Bits old,      \
                                                     Bits value) {                                 \
    if (op == floatomic_detail_add) return as_##Bits(as_##Real(old) + as_##Real(value));           \
    if (floatomic_detail_is_nan_##type(value)) return old;                                         \
    if (floatomic_detail_is_nan_##type(old)) return value;                                         \
    return floatomic_detail_beats_##type(op, value, old) ? value : old;                            \
  }

FLOATOMIC_RULES(f32, float, uint, int, 0x7f800000U)
#ifdef cl_khr_fp64
FLOATOMIC_RULES(f64, double, ulong, long, 0x7ff0000000000000UL)
#endif

#ifdef cl_khr_int64_base_atomics
static inline ulong floatomic_detail_combine_f32x2(floatomic_detail_operation op, ulong old,
                                                   ulong value) {
  const uint2 a = as_uint2(old);
  const uint2 b = as_uint2(value);
  return as_ulong((uint2)(floatomic_detail_combine_f32(op, a.x, b.x),
                          floatomic_detail_combine_f32(op, a.y, b.y)));
}
#endif

// ---- The methods --------------------------------------------------------------------------------

// Defines one public function on top of a method that works on bits.
#define FLOATOMIC_FETCH(op, method, type, Real, Bits, space)                            \
  static inline Real floatomic_fetch_##op##_##type##_##space(volatile space Real* cell, \
                                                             Real value) {              \
    return as_##Real(floatomic_detail_##method##_##type##_##space(                      \
        floatomic_detail_##op, (volatile space Bits*)cell, as_##Bits(value)));          \
  }

// The one loop. A min or max that cannot improve the cell finishes as a read.
#define FLOATOMIC_CAS_LOOP(type, Bits, space)                                        \
  static inline Bits floatomic_detail_cas_##type##_##space(                          \
      floatomic_detail_operation op, volatile space Bits* cell, Bits value) {        \
    Bits old = floatomic_detail_load_##Bits##_##space(cell);                         \
    for (;;) {                                                                       \
      const Bits next = floatomic_detail_combine_##type(op, old, value);             \
      if (op != floatomic_detail_add && next == old) return old;                     \
      const Bits found = floatomic_detail_swap_if_##Bits##_##space(cell, old, next); \
      if (found == old) return old;                                                  \
      old = found;                                                                   \
    }                                                                                \
  }

#define FLOATOMIC_MIN_MAX_BY_CAS(type, Real, Bits, space) \
  FLOATOMIC_FETCH(min, cas, type, Real, Bits, space)      \
  FLOATOMIC_FETCH(max, cas, type, Real, Bits, space)

// One integer atomic, chosen by the operand's sign bit, stores the operand unless the cell beats
// it. That is the right answer except when the cell holds a NaN that beats it. The atomic has then
// changed nothing and returned that NaN, so the loop can start afresh. A NaN operand never gets
// past the first read.
#define FLOATOMIC_MIN_MAX_BY_INTEGER(type, Real, Bits, Signed, space)                         \
  static inline Bits floatomic_detail_integer_##type##_##space(                               \
      floatomic_detail_operation op, volatile space Bits* cell, Bits value) {                 \
    Bits old = floatomic_detail_load_##Bits##_##space(cell);                                  \
    if (floatomic_detail_combine_##type(op, old, value) == old) return old;                   \
    const bool is_max = op == floatomic_detail_max;                                           \
    if (as_##Signed(value) < 0) {                                                             \
      old = floatomic_detail_extreme_##Bits##_##space(!is_max, cell, value);                  \
    } else {                                                                                  \
      old = as_##Bits(floatomic_detail_extreme_##Signed##_##space(                            \
          is_max, (volatile space Signed*)cell, as_##Signed(value)));                         \
    }                                                                                         \
    const bool nan_stayed =                                                                   \
        floatomic_detail_is_nan_##type(old) && floatomic_detail_beats_##type(op, old, value); \
    return nan_stayed ? floatomic_detail_cas_##type##_##space(op, cell, value) : old;         \
  }                                                                                           \
  FLOATOMIC_FETCH(min, integer, type, Real, Bits, space)                                      \
  FLOATOMIC_FETCH(max, integer, type, Real, Bits, space)

// The cast makes the address fit an "l" register whatever the width of a local pointer.
#define FLOATOMIC_ADD_BY_PTX(type, Real, space, instruction, constraint)                           \
  static inline Real floatomic_fetch_add_##type##_##space(volatile space Real* cell, Real value) { \
    Real old;                                                                                      \
    __asm__ volatile(instruction " %0, [%1], %2;"                                                  \
                     : "=" constraint(old)                                                         \
                     : "l"((ulong)cell), constraint(value)                                         \
                     : "memory");                                                                  \
    return old;                                                                                    \
  }

#define FLOATOMIC_ADD_BY_EXTENSION(type, Real, space, scope)                                       \
  static inline Real floatomic_fetch_add_##type##_##space(volatile space Real* cell, Real value) { \
    return atomic_fetch_add_explicit((volatile space atomic_##Real*)cell, value,                   \
                                     memory_order_relaxed, scope);                                 \
  }

// Declares a type's functions so that only a call to one fails the build. The signature is loose
// because the device may have no double to name.
#define FLOATOMIC_REFUSE(type, Value, space, reason)                               \
  __attribute__((unavailable(reason))) Value floatomic_fetch_add_##type##_##space( \
      volatile space void*, Value);                                                \
  __attribute__((unavailable(reason))) Value floatomic_fetch_min_##type##_##space( \
      volatile space void*, Value);                                                \
  __attribute__((unavailable(reason))) Value floatomic_fetch_max_##type##_##space( \
      volatile space void*, Value);

// ---- float --------------------------------------------------------------------------------------

FLOATOMIC_CAS_LOOP(f32, uint, global)
FLOATOMIC_CAS_LOOP(f32, uint, local)

#if defined(FLOATOMIC_PTX)
FLOATOMIC_ADD_BY_PTX(f32, float, global, "atom.global.add.f32", "f")
#elif defined(FLOATOMIC_EXTENSION_GLOBAL) && defined(__opencl_c_ext_fp32_global_atomic_add)
FLOATOMIC_ADD_BY_EXTENSION(f32, float, global, memory_scope_device)
#else
FLOATOMIC_FETCH(add, cas, f32, float, uint, global)
#endif

#if defined(FLOATOMIC_PTX)
FLOATOMIC_ADD_BY_PTX(f32, float, local, "atom.shared.add.f32", "f")
#elif defined(FLOATOMIC_EXTENSION_LOCAL) && defined(__opencl_c_ext_fp32_local_atomic_add)
FLOATOMIC_ADD_BY_EXTENSION(f32, float, local, memory_scope_work_group)
#else
FLOATOMIC_FETCH(add, cas, f32, float, uint, local)
#endif

#if defined(FLOATOMIC_FAST_GLOBAL)
FLOATOMIC_MIN_MAX_BY_INTEGER(f32, float, uint, int, global)
#else
FLOATOMIC_MIN_MAX_BY_CAS(f32, float, uint, global)
#endif

#if defined(FLOATOMIC_FAST_LOCAL)
FLOATOMIC_MIN_MAX_BY_INTEGER(f32, float, uint, int, local)
#else
FLOATOMIC_MIN_MAX_BY_CAS(f32, float, uint, local)
#endif

// ---- double -------------------------------------------------------------------------------------

#if defined(cl_khr_fp64) && defined(cl_khr_int64_base_atomics)
FLOATOMIC_CAS_LOOP(f64, ulong, global)
FLOATOMIC_CAS_LOOP(f64, ulong, local)

// From here on, the fast methods have further needs.
#if defined(FLOATOMIC_OPENCL_BEFORE_SM60) || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600)
#undef FLOATOMIC_PTX
#endif
#ifndef cl_khr_int64_extended_atomics
#undef FLOATOMIC_FAST_GLOBAL
#undef FLOATOMIC_FAST_LOCAL
#undef FLOATOMIC_EXTENSION_GLOBAL
#undef FLOATOMIC_EXTENSION_LOCAL
#endif

#if defined(FLOATOMIC_PTX)
FLOATOMIC_ADD_BY_PTX(f64, double, global, "atom.global.add.f64", "d")
#elif defined(FLOATOMIC_EXTENSION_GLOBAL) && defined(__opencl_c_ext_fp64_global_atomic_add)
FLOATOMIC_ADD_BY_EXTENSION(f64, double, global, memory_scope_device)
#else
FLOATOMIC_FETCH(add, cas, f64, double, ulong, global)
#endif

#if defined(FLOATOMIC_PTX)
FLOATOMIC_ADD_BY_PTX(f64, double, local, "atom.shared.add.f64", "d")
#elif defined(FLOATOMIC_EXTENSION_LOCAL) && defined(__opencl_c_ext_fp64_local_atomic_add)
FLOATOMIC_ADD_BY_EXTENSION(f64, double, local, memory_scope_work_group)
#else
FLOATOMIC_FETCH(add, cas, f64, double, ulong, local)
#endif

#if defined(FLOATOMIC_FAST_GLOBAL)
FLOATOMIC_MIN_MAX_BY_INTEGER(f64, double, ulong, long, global)
#else
FLOATOMIC_MIN_MAX_BY_CAS(f64, double, ulong, global)
#endif

#if defined(FLOATOMIC_FAST_LOCAL)
FLOATOMIC_MIN_MAX_BY_INTEGER(f64, double, ulong, long, local)
#else
FLOATOMIC_MIN_MAX_BY_CAS(f64, double, ulong, local)
#endif

#else
#define FLOATOMIC_REASON "floatomic: f64 needs cl_khr_fp64 and cl_khr_int64_base_atomics; use f32"
FLOATOMIC_REFUSE(f64, float, global, FLOATOMIC_REASON)
FLOATOMIC_REFUSE(f64, float, local, FLOATOMIC_REASON)
#undef FLOATOMIC_REASON
#endif

// ---- float2 -------------------------------------------------------------------------------------
// Always the loop: two scalar atomics, or PTX's vector add, could return a pair that never existed.

#ifdef cl_khr_int64_base_atomics
FLOATOMIC_CAS_LOOP(f32x2, ulong, global)
FLOATOMIC_CAS_LOOP(f32x2, ulong, local)
FLOATOMIC_FETCH(add, cas, f32x2, float2, ulong, global)
FLOATOMIC_FETCH(add, cas, f32x2, float2, ulong, local)
FLOATOMIC_MIN_MAX_BY_CAS(f32x2, float2, ulong, global)
FLOATOMIC_MIN_MAX_BY_CAS(f32x2, float2, ulong, local)
#else
#define FLOATOMIC_REASON "floatomic: f32x2 needs cl_khr_int64_base_atomics; use f32 on each member"
FLOATOMIC_REFUSE(f32x2, float2, global, FLOATOMIC_REASON)
FLOATOMIC_REFUSE(f32x2, float2, local, FLOATOMIC_REASON)
#undef FLOATOMIC_REASON
#endif

#undef FLOATOMIC_ADD_BY_EXTENSION
#undef FLOATOMIC_ADD_BY_PTX
#undef FLOATOMIC_CAS_LOOP
#undef FLOATOMIC_EXPLICIT_ATOMICS
#undef FLOATOMIC_EXPLICIT_EXTREME
#undef FLOATOMIC_EXPLICIT_GLOBAL
#undef FLOATOMIC_EXPLICIT_LOCAL
#undef FLOATOMIC_EXTENSION_GLOBAL
#undef FLOATOMIC_EXTENSION_LOCAL
#undef FLOATOMIC_FAST_GLOBAL
#undef FLOATOMIC_FAST_LOCAL
#undef FLOATOMIC_FETCH
#undef FLOATOMIC_LOAD_uint
#undef FLOATOMIC_LOAD_ulong
#undef FLOATOMIC_MIN_MAX_BY_CAS
#undef FLOATOMIC_MIN_MAX_BY_INTEGER
#undef FLOATOMIC_NVIDIA
#undef FLOATOMIC_OLDER_ATOMICS
#undef FLOATOMIC_OLDER_EXTREME
#undef FLOATOMIC_OLDER_LOAD_AND_SWAP
#undef FLOATOMIC_PTX
#undef FLOATOMIC_REFUSE
#undef FLOATOMIC_RULES

#endif  // FLOATOMIC_OPENCL_H
