// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

// What each operation means, as pure functions that every back end, reducer and scatter shares.
// operations/basic_operation.hpp lists what an operation says about itself.

#include <floatomic/detail/atomic/meaning/operations/add.hpp>
#include <floatomic/detail/atomic/meaning/operations/bitwise.hpp>
#include <floatomic/detail/atomic/meaning/operations/div.hpp>
#include <floatomic/detail/atomic/meaning/operations/min_max.hpp>
#include <floatomic/detail/atomic/meaning/operations/mod.hpp>
#include <floatomic/detail/atomic/meaning/operations/mul.hpp>
#include <floatomic/detail/atomic/meaning/operations/shift.hpp>
#include <floatomic/detail/atomic/meaning/operations/sub.hpp>
