// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "atomics/row.hpp"

void bench::add_indexed_and_half_rows(const std::shared_ptr<arrays>& store) {
  add_row<floatomic::indexed<float, int>, op::min, false>(store, "indexed<float>");
  // Elsewhere a GPU has no 16-byte CAS.
#if !defined(GPU_API) || defined(KOKKOS_ARCH_HOPPER) || defined(KOKKOS_ARCH_BLACKWELL)
  add_row<floatomic::indexed<double, int>, op::min, false>(store, "indexed<double>");
#endif
#if defined(KOKKOS_HALF_T_IS_FLOAT) && !KOKKOS_HALF_T_IS_FLOAT
  add_row<Kokkos::Experimental::half_t, op::add, false>(store, "half");
  add_row<Kokkos::Experimental::half_t, op::max, false>(store, "half");
#endif
#if defined(KOKKOS_BHALF_T_IS_FLOAT) && !KOKKOS_BHALF_T_IS_FLOAT
  add_row<Kokkos::Experimental::bhalf_t, op::max, false>(store, "bfloat16");
#endif
}
