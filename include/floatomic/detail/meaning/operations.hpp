// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

// What each operation means, as pure functions that every back end, reducer and scatter shares.
// operations/basic_operation.hpp lists what an operation says about itself.

#include <floatomic/detail/meaning/operations/add.hpp>
#include <floatomic/detail/meaning/operations/bitwise.hpp>
#include <floatomic/detail/meaning/operations/div.hpp>
#include <floatomic/detail/meaning/operations/min_max.hpp>
#include <floatomic/detail/meaning/operations/mod.hpp>
#include <floatomic/detail/meaning/operations/mul.hpp>
#include <floatomic/detail/meaning/operations/shift.hpp>
#include <floatomic/detail/meaning/operations/sub.hpp>
