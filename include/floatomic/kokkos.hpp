// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/atomic.hpp>
#include <floatomic/detail/kokkos/reducers.hpp>
#include <floatomic/detail/scatter/atomic_view.hpp>
#include <floatomic/detail/scatter/parallel.hpp>
#include <floatomic/detail/scatter/parallel_scatter.hpp>
#include <floatomic/exact_sum.hpp>
#include <floatomic/local_sum.hpp>
