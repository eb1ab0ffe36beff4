// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "one_meaning/finite_math.hpp"

max_function max_under_finite_math() { return floatomic::atomic_max<float>; }
