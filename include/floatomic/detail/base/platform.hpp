// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

// The one header that asks which compiler this is, and which processor it emits code for. A GPU
// compiler reads each file once for the host and once for each device; each reading is a pass.
// Outside the back ends, all other code tests only the FLOATOMIC_ macros from here.

#if defined(_NVHPC_CUDA)
#error "floatomic supports device code through nvcc, Clang CUDA, HIP and SYCL, not nvc++"
#endif

// Exactly one of SYCL, NVIDIA, AMD, HOST and UNKNOWN is defined, and the back end that serves it
// defines `native_primitives`. A device's pass often has the host's macros too, so devices are
// asked first. GPU stands for any device that a back end serves, even if that is SYCL's on a CPU.
#if defined(__SYCL_DEVICE_ONLY__)
#define FLOATOMIC_PASS_SYCL
#define FLOATOMIC_PASS_GPU
#elif defined(__CUDA_ARCH__)
#define FLOATOMIC_PASS_NVIDIA
#define FLOATOMIC_PASS_GPU
#elif defined(__HIP_DEVICE_COMPILE__)
#define FLOATOMIC_PASS_AMD
#define FLOATOMIC_PASS_GPU
#elif (defined(__NVPTX__) || defined(__nvptx__) || defined(__AMDGPU__) || defined(__AMDGCN__) || \
       defined(__SPIR__) || defined(__SPIRV__)) &&                                               \
    !defined(__CUDACC__) && !defined(__HIP__)
#define FLOATOMIC_PASS_UNKNOWN  // The host passes of CUDA and HIP have their devices' macros.
#elif defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) || defined(__arm__) ||  \
    defined(__powerpc__) || defined(__riscv) || defined(__s390__) || defined(__loongarch__) || \
    defined(__mips__) || defined(__sparc__) || defined(__ve__) || defined(__wasm__)
#define FLOATOMIC_PASS_HOST
#else
#define FLOATOMIC_PASS_UNKNOWN
#endif

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif

// A few flags change which instructions the back ends ask for. The linker keeps one copy of an
// inline function, so a file built without such a flag could get the code of a file built with it.
// A tag in every function's symbol keeps the two apart.
#if defined(__HIP_DEVICE_COMPILE__) && defined(__AMDGCN_UNSAFE_FP_ATOMICS__)
#define FLOATOMIC_INSTRUCTION_SET "unsafe_fp"
#elif defined(__ARM_FEATURE_ATOMICS)
#define FLOATOMIC_INSTRUCTION_SET "lse"
#elif defined(__AVX__)
#define FLOATOMIC_INSTRUCTION_SET "avx"
#elif defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16) && !defined(__x86_64__) && !defined(__aarch64__)
#define FLOATOMIC_INSTRUCTION_SET "cas16"
#endif

// -ffinite-math-only gets a tag too. Under it a min or max may not compare floats, and Clang
// assumes that no argument is a NaN. Compilers keep only one abi_tag attribute, so the names are
// joined.
#if __FINITE_MATH_ONLY__ && defined(FLOATOMIC_INSTRUCTION_SET)
#define FLOATOMIC_FLAG_TAG __attribute__((abi_tag(FLOATOMIC_INSTRUCTION_SET "_finite")))
#elif __FINITE_MATH_ONLY__
#define FLOATOMIC_FLAG_TAG __attribute__((abi_tag("finite")))
#elif defined(FLOATOMIC_INSTRUCTION_SET)
#define FLOATOMIC_FLAG_TAG __attribute__((abi_tag(FLOATOMIC_INSTRUCTION_SET)))
#else
#define FLOATOMIC_FLAG_TAG
#endif

#if defined(__NVCC__)
#pragma nv_diag_suppress 2648  // nvcc takes the tag of some member templates for a second one.
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define FLOATOMIC_FUNCTION FLOATOMIC_FLAG_TAG __host__ __device__ inline
#define FLOATOMIC_DEVICE FLOATOMIC_FLAG_TAG __device__ inline
#else
#define FLOATOMIC_FUNCTION FLOATOMIC_FLAG_TAG inline
#endif

// All that leads from an index to a cell is forced inline. In a file as large as an application's,
// GCC runs out of its budget for inlining, and a call for each add triples a kernel's time.
#define FLOATOMIC_INLINED __attribute__((always_inline)) FLOATOMIC_FUNCTION

// Under -ffinite-math-only, Clang takes every float that a function is given or returns to be
// finite. It then drops tests of their bits, and code that makes a NaN or an infinity. So there the
// bits of a float pass through a step that it cannot see into.
#if defined(__clang__) && __FINITE_MATH_ONLY__
#define FLOATOMIC_ASSUMES_FINITE
#if defined(FLOATOMIC_PASS_HOST)
#define FLOATOMIC_HIDE_BITS(word) asm("" : "+r"(word))
#elif defined(FLOATOMIC_PASS_AMD)
#define FLOATOMIC_HIDE_BITS(word) asm("" : "+v"(word))
#elif defined(FLOATOMIC_PASS_NVIDIA)
#define FLOATOMIC_HIDE_BITS(word) asm("" : "+l"(word))
#else
#define FLOATOMIC_HIDE_BITS(word) word = *static_cast<volatile decltype(word)*>(&word)
#endif
#endif

// Declares a function that is never defined, so that the build fails only if a call of it is
// emitted in this pass. nvcc and SYCL's compilers show only the function's name.
#if defined(FLOATOMIC_PASS_SYCL)
#define FLOATOMIC_ERROR_IF_EMITTED(message)
#elif defined(FLOATOMIC_PASS_GPU) && defined(__NVCC__)
#define FLOATOMIC_ERROR_IF_EMITTED(message) __device__
#elif defined(FLOATOMIC_PASS_GPU)
#define FLOATOMIC_ERROR_IF_EMITTED(message) __attribute__((error(message))) __device__
#elif defined(__NVCC__)
#define FLOATOMIC_ERROR_IF_EMITTED(message)
#else
#define FLOATOMIC_ERROR_IF_EMITTED(message) __attribute__((error(message)))
#endif

// One copy of a long function for all its callers. nvcc stops unrolling a loop whose body is long,
// and the loop's small arrays then move from registers to memory, which costs more than a call.
#if defined(FLOATOMIC_PASS_NVIDIA)
#define FLOATOMIC_OUT_OF_LINE __attribute__((noinline))
#else
#define FLOATOMIC_OUT_OF_LINE
#endif

// Whether to unroll the next loop, where a GPU compiler would choose badly.
#if defined(FLOATOMIC_PASS_GPU)
#define FLOATOMIC_UNROLL _Pragma("unroll")
#define FLOATOMIC_KEEP_ROLLED _Pragma("unroll 1")
#else
#define FLOATOMIC_UNROLL
#define FLOATOMIC_KEEP_ROLLED
#endif

// Inlines all that a function calls, as the compilers for GPUs do unasked.
#if defined(FLOATOMIC_PASS_HOST)
#define FLOATOMIC_FLATTEN __attribute__((flatten))
#else
#define FLOATOMIC_FLATTEN
#endif

// Marks the functions that lead from a flattened one to a user's functor. Clang flattens only one
// level, so they must be forced inline. Under GCC they must not: it would then meet the functor
// before it has compiled it, and never try again.
#if defined(FLOATOMIC_PASS_HOST) && !defined(__clang__)
#define FLOATOMIC_LEADS_TO_FUNCTOR
#else
#define FLOATOMIC_LEADS_TO_FUNCTOR __attribute__((always_inline))
#endif

#if defined(FLOATOMIC_PASS_HOST)
#define FLOATOMIC_CALLED_ON_HOST __attribute__((noinline))
#else
#define FLOATOMIC_CALLED_ON_HOST
#endif

// The GPUs with __int128. SYCL's devices and older nvccs see the host's macro, but lack the type.
#if defined(__SIZEOF_INT128__) &&   \
    (defined(FLOATOMIC_PASS_AMD) || \
     (defined(FLOATOMIC_PASS_NVIDIA) && (!defined(__NVCC__) || __CUDACC_VER_MAJOR__ >= 12)))
#define FLOATOMIC_HAS_INT128
#endif

// One variable for the whole program, even if its libraries hide their symbols.
#define FLOATOMIC_ONE_FOR_ALL_LIBRARIES __attribute__((visibility("default"))) inline
