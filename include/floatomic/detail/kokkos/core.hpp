// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_Core.hpp>
#include <floatomic/atomic.hpp>
#include <floatomic/detail/kokkos/locks.hpp>

#if defined(KOKKOS_ENABLE_OPENACC) || defined(KOKKOS_ENABLE_OPENMPTARGET)
#error "floatomic supports Kokkos' host, CUDA, HIP and SYCL devices, not OpenACC or OpenMPTarget"
#endif
// Its launches return early and its threads move between tasks, and our host scatters expect
// neither.
#if defined(KOKKOS_ENABLE_HPX)
#error "floatomic does not support Kokkos' HPX back end; use a Kokkos with OpenMP or Threads"
#endif

template <class Value, class Index>
struct Kokkos::reduction_identity<floatomic::indexed<Value, Index>> {
  using value_type = floatomic::indexed<Value, Index>;
  static KOKKOS_FUNCTION constexpr value_type min() {
    return floatomic::min_identity<value_type>();
  }
  static KOKKOS_FUNCTION constexpr value_type max() {
    return floatomic::max_identity<value_type>();
  }
};
