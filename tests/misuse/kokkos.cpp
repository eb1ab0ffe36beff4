// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Each case must give one error, which holds the text beside its name. With none, this builds.

#include <Kokkos_Core.hpp>

#if defined(UNSUPPORTED_DEVICE)  // not SYCL, OpenACC or OpenMPTarget
#define KOKKOS_ENABLE_OPENACC
#endif

#include <floatomic/kokkos.hpp>

struct ordered {
  int rank;
  KOKKOS_FUNCTION bool operator<(const ordered& other) const { return rank < other.rank; }
};

template <class Reducer>
void reduce(typename Reducer::value_type& x) {
  const Reducer reducer(x);
  reducer.init(x);
  reducer.join(x, x);
}

#if defined(ARGMIN_WITHOUT_INDEX)  // ArgMin and ArgMax take a value with an index
template void reduce<floatomic::ArgMin<double>>(double&);
#elif defined(COMPLEX_MAX)            // complex numbers have no min or max
template void reduce<floatomic::Max<Kokkos::complex<double>>>(Kokkos::complex<double>&);
#elif defined(NO_REDUCTION_IDENTITY)  // give another type a Kokkos::reduction_identity
template void reduce<floatomic::Min<ordered>>(ordered&);
#else
template void reduce<floatomic::Max<double>>(double&);
#endif
