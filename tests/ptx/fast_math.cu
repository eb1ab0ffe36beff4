// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Under --use_fast_math, nvcc's own minus sign flushes a subnormal. So the operand of a scatter's
// subtraction must leave no instruction with .ftz in the PTX.

#include <floatomic/atomic.hpp>

extern "C" __global__ void negate_operand(float* x) {
  *x = floatomic::detail::sub_op::substitute_operand(*x);
}
