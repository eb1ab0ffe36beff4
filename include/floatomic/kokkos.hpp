// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/atomic.hpp>
#include <floatomic/kokkos/atomic_view.hpp>
#include <floatomic/kokkos/parallel_scatter.hpp>
#include <floatomic/kokkos/reducers.hpp>
#include <floatomic/kokkos/reproducible.hpp>
#include <floatomic/kokkos/value_types.hpp>
