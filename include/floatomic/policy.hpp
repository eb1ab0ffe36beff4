// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/option.hpp>

namespace floatomic {

// The first option of each group is the default.

/// min and max treat a NaN as missing data: IEEE 754 minimumNumber and maximumNumber.
struct ignore_nan : detail::option<detail::axis::nan> {};
/// A NaN wins min and max, and stays: IEEE 754 minimum and maximum.
struct propagate_nan : detail::option<detail::axis::nan> {};

/// Atomic among the threads of one GPU, or of the host.
struct device_scope : detail::option<detail::axis::scope> {};
/// Nobody else touches the cell, so plain code serves.
struct thread_scope : detail::option<detail::axis::scope> {};
/// Atomic among the threads of one GPU block (a Kokkos team).
struct block_scope : detail::option<detail::axis::scope> {};
/// Atomic among the host and all GPUs, where the memory allows it.
struct system_scope : detail::option<detail::axis::scope> {};

/// Memory orders, as in std::memory_order.
struct relaxed : detail::option<detail::axis::order> {};
struct acquire : detail::option<detail::axis::order> {};
struct release : detail::option<detail::axis::order> {};
struct acq_rel : detail::option<detail::axis::order> {};
struct seq_cst : detail::option<detail::axis::order> {};

/// A relaxed update may end as a cached read, or be combined with those of other lanes.
struct adaptive : detail::option<detail::axis::contention> {};
/// Every call is a read-modify-write of its own.
struct direct : detail::option<detail::axis::contention> {};

/// A struct changes in one step. The default of every call that returns a value, and of stores.
struct whole : detail::option<detail::axis::atomicity> {};
/// Each member is atomic by itself. The default of the void forms on member-wise types.
struct per_member : detail::option<detail::axis::atomicity> {};

/// add and sub never flush a subnormal to zero. By default the fastest instruction decides.
struct keep_subnormals : detail::option<detail::axis::subnormals> {};

/// Safe on AMD's fine-grained memory.
struct any_memory : detail::option<detail::axis::memory> {};
/// The caller promises coarse-grained memory, which unlocks AMD's native instructions.
struct coarse_grained : detail::option<detail::axis::memory> {};

/// The last argument of every call: any of the options above and a back end, in any order.
template <class... Options>
struct policy {
  static_assert(((detail::axis_of<Options> >= 0) && ...),
                "floatomic: unknown policy option; the options are in <floatomic/policy.hpp> and "
                "in floatomic::backend");
  static_assert(!(detail::conflicts<Options, Options...> || ...),
                "floatomic: conflicting policy options; give at most one for each axis");
};

}  // namespace floatomic
