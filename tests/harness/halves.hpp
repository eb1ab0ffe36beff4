// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "harness/subject.hpp"

#include <floatomic/atomic.hpp>

#if defined(__CUDACC__)
#include <cuda_bf16.h>
#include <cuda_fp16.h>

using half_type = __half;
using bfloat_type = __nv_bfloat16;
#elif defined(__HIP__)
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>

using half_type = __half;
using bfloat_type = hip_bfloat16;
#else
// The vendors' halves need their toolkits. This one takes the same paths through the library.
template <int FractionBits>
class software_half {
 public:
  explicit software_half(float x) : bits_(static_cast<std::uint16_t>(format.encode(x))) {}
  explicit operator float() const { return static_cast<float>(format.decode(bits_)); }

 private:
  static constexpr harness::format format{2, FractionBits};
  std::uint16_t bits_;
};

template <int FractionBits>
struct floatomic::detail::float_format<software_half<FractionBits>>
    : ieee_format<std::uint16_t, FractionBits> {};

#if defined(__FLT16_MAX__) && (defined(__x86_64__) || __GNUC__ >= 13 || defined(__clang__))
__extension__ using half_type = _Float16;
#else
using half_type = software_half<10>;
#endif
using bfloat_type = software_half<7>;
#endif
