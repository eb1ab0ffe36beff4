// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/atomic.hpp>
#include <floatomic/kokkos/reducers.hpp>
#include <floatomic/kokkos/value_types.hpp>
