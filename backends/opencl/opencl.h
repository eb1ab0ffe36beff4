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

#ifndef FLOATOMIC_OPENCL_FORCE_CAS
#define FLOATOMIC_FAST_LOCAL
// AMD GPUs silently drop float add and integer min/max on fine-grained memory, and a kernel cannot
// tell which kind it was given.
#if !defined(__AMDGCN__) && !defined(__AMD__)
#define FLOATOMIC_FAST_GLOBAL
#endif
#if defined(__NV_CL_C_VERSION) || defined(__NVPTX__)
#define FLOATOMIC_PTX
#endif
// Only the extension's add is used: its min and max may keep a signalling NaN or either zero.
#if defined(cl_ext_float_atomics) && __OPENCL_C_VERSION__ >= 200
#define FLOATOMIC_EXTENSION_LOCAL
#if defined(FLOATOMIC_FAST_GLOBAL) && \
    (__OPENCL_C_VERSION__ < 300 || defined(__opencl_c_atomic_scope_device))
#define FLOATOMIC_EXTENSION_GLOBAL
#endif
#endif
#endif

// OpenCL C 1.2 has no atomic load. A volatile one serves, but may tear at 64 bits on an unknown
// device. may_alias keeps it behind the caller's own float stores.
typedef uint __attribute__((may_alias)) floatomic_detail_word32;
typedef ulong __attribute__((may_alias)) floatomic_detail_word64;
#define FLOATOMIC_LOAD_uint(space, cell) (*(volatile space floatomic_detail_word32*)(cell))
#if defined(__NV_CL_C_VERSION) || defined(__NVPTX__) || defined(__AMDGCN__) || \
    defined(__x86_64__) || defined(__aarch64__)
#define FLOATOMIC_LOAD_ulong(space, cell) (*(volatile space floatomic_detail_word64*)(cell))
#else
#define FLOATOMIC_LOAD_ulong(space, cell) atom_cmpxchg(cell, (ulong)0, (ulong)0)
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
// `prefix` is how OpenCL spells the integer atomics: atomic for 32 bits, atom for 64.

// Defines one public function on top of a method that works on bits.
#define FLOATOMIC_FETCH(op, method, type, Real, Bits, space)                            \
  static inline Real floatomic_fetch_##op##_##type##_##space(volatile space Real* cell, \
                                                             Real value) {              \
    return as_##Real(floatomic_detail_##method##_##type##_##space(                      \
        floatomic_detail_##op, (volatile space Bits*)cell, as_##Bits(value)));          \
  }

// The one loop. A min or max that cannot improve the cell finishes as a read.
#define FLOATOMIC_CAS_LOOP(type, Bits, prefix, space)                         \
  static inline Bits floatomic_detail_cas_##type##_##space(                   \
      floatomic_detail_operation op, volatile space Bits* cell, Bits value) { \
    Bits old = FLOATOMIC_LOAD_##Bits(space, cell);                            \
    for (;;) {                                                                \
      const Bits next = floatomic_detail_combine_##type(op, old, value);      \
      if (op != floatomic_detail_add && next == old) return old;              \
      const Bits found = prefix##_cmpxchg(cell, old, next);                   \
      if (found == old) return old;                                           \
      old = found;                                                            \
    }                                                                         \
  }

#define FLOATOMIC_MIN_MAX_BY_CAS(type, Real, Bits, space) \
  FLOATOMIC_FETCH(min, cas, type, Real, Bits, space)      \
  FLOATOMIC_FETCH(max, cas, type, Real, Bits, space)

// One integer atomic, chosen by the operand's sign bit, stores the operand unless the cell beats
// it. That is the right answer except when the cell holds a NaN that beats it. The atomic has then
// changed nothing and returned that NaN, so the loop can start afresh. A NaN operand never gets
// past the first read.
#define FLOATOMIC_MIN_MAX_BY_INTEGER(type, Real, Bits, Signed, prefix, space)                      \
  static inline Bits floatomic_detail_integer_##type##_##space(                                    \
      floatomic_detail_operation op, volatile space Bits* cell, Bits value) {                      \
    Bits old = FLOATOMIC_LOAD_##Bits(space, cell);                                                 \
    if (floatomic_detail_combine_##type(op, old, value) == old) return old;                        \
    if (as_##Signed(value) < 0) {                                                                  \
      old = op == floatomic_detail_max ? prefix##_min(cell, value) : prefix##_max(cell, value);    \
    } else {                                                                                       \
      volatile space Signed* const signed_cell = (volatile space Signed*)cell;                     \
      old = as_##Bits(op == floatomic_detail_max ? prefix##_max(signed_cell, as_##Signed(value))   \
                                                 : prefix##_min(signed_cell, as_##Signed(value))); \
    }                                                                                              \
    const bool nan_stayed =                                                                        \
        floatomic_detail_is_nan_##type(old) && floatomic_detail_beats_##type(op, old, value);      \
    return nan_stayed ? floatomic_detail_cas_##type##_##space(op, cell, value) : old;              \
  }                                                                                                \
  FLOATOMIC_FETCH(min, integer, type, Real, Bits, space)                                           \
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

FLOATOMIC_CAS_LOOP(f32, uint, atomic, global)
FLOATOMIC_CAS_LOOP(f32, uint, atomic, local)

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
FLOATOMIC_MIN_MAX_BY_INTEGER(f32, float, uint, int, atomic, global)
#else
FLOATOMIC_MIN_MAX_BY_CAS(f32, float, uint, global)
#endif

#if defined(FLOATOMIC_FAST_LOCAL)
FLOATOMIC_MIN_MAX_BY_INTEGER(f32, float, uint, int, atomic, local)
#else
FLOATOMIC_MIN_MAX_BY_CAS(f32, float, uint, local)
#endif

// ---- double -------------------------------------------------------------------------------------

#if defined(cl_khr_fp64) && defined(cl_khr_int64_base_atomics)
FLOATOMIC_CAS_LOOP(f64, ulong, atom, global)
FLOATOMIC_CAS_LOOP(f64, ulong, atom, local)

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
FLOATOMIC_MIN_MAX_BY_INTEGER(f64, double, ulong, long, atom, global)
#else
FLOATOMIC_MIN_MAX_BY_CAS(f64, double, ulong, global)
#endif

#if defined(FLOATOMIC_FAST_LOCAL)
FLOATOMIC_MIN_MAX_BY_INTEGER(f64, double, ulong, long, atom, local)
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
FLOATOMIC_CAS_LOOP(f32x2, ulong, atom, global)
FLOATOMIC_CAS_LOOP(f32x2, ulong, atom, local)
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
#undef FLOATOMIC_EXTENSION_GLOBAL
#undef FLOATOMIC_EXTENSION_LOCAL
#undef FLOATOMIC_FAST_GLOBAL
#undef FLOATOMIC_FAST_LOCAL
#undef FLOATOMIC_FETCH
#undef FLOATOMIC_LOAD_uint
#undef FLOATOMIC_LOAD_ulong
#undef FLOATOMIC_MIN_MAX_BY_CAS
#undef FLOATOMIC_MIN_MAX_BY_INTEGER
#undef FLOATOMIC_PTX
#undef FLOATOMIC_REFUSE
#undef FLOATOMIC_RULES

#endif  // FLOATOMIC_OPENCL_H
