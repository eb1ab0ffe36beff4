// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

// What each operation means, as pure functions that every back end, reducer and scatter shares.
// operations/basic_operation.hpp lists what an operation says about itself.

#include <floatomic/detail/atomic/meaning/operations/integers.hpp>
#include <floatomic/detail/atomic/meaning/operations/min_max.hpp>
#include <floatomic/detail/atomic/meaning/operations/products.hpp>
#include <floatomic/detail/atomic/meaning/operations/sums.hpp>
