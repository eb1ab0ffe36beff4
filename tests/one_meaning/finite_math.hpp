// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/atomic.hpp>

using max_function = void (*)(float*, float, floatomic::policy<>);

// floatomic::atomic_max, as a file built with -ffinite-math-only gets it.
max_function max_under_finite_math();
