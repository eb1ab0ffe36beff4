// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "atomics/row.hpp"

namespace bench {

struct two_floats {
  float x, y;
};

template <class Member, int Count>
struct vector {
  Member at[Count];
};

void add_struct_rows(const std::shared_ptr<arrays>& store) {
  add_row<two_floats, op::add, false>(store, "2 floats");
  add_row<two_floats, op::add, true>(store, "2 floats");
  add_row<vector<float, 3>, op::add, false>(store, "3 floats");
  add_row<vector<float, 4>, op::add, false>(store, "4 floats");
  add_row<vector<double, 3>, op::add, false>(store, "3 doubles");
#if defined(FLOATOMIC_HAS_KOKKOS)
  add_row<Kokkos::complex<float>, op::add, false>(store, "complex<float>");
  add_row<Kokkos::complex<float>, op::add, true>(store, "complex<float>");
  add_row<Kokkos::complex<double>, op::add, false>(store, "complex<double>");
#else
  add_row<vector<double, 2>, op::add, false>(store, "2 doubles");
#endif
}

}  // namespace bench
