// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// A typical Kokkos file, built with Kokkos' atomics and with ours to compare the builds.

#include <Kokkos_Core.hpp>

#if defined(WITH_FLOATOMIC)
#include <floatomic/kokkos.hpp>
namespace atomics = floatomic;
#else
namespace atomics = Kokkos;
#endif

struct arrays {
  Kokkos::View<const int*> slot;
  Kokkos::View<const double*> value;
  Kokkos::View<double*> out;
  Kokkos::View<Kokkos::complex<float>*> wave;
};

struct double_add : arrays {
  KOKKOS_FUNCTION void operator()(int i) const { atomics::atomic_add(&out(slot(i)), value(i)); }
};

struct double_max : arrays {
  KOKKOS_FUNCTION void operator()(int i) const { atomics::atomic_max(&out(slot(i)), value(i)); }
};

struct complex_add : arrays {
  KOKKOS_FUNCTION void operator()(int i) const {
    atomics::atomic_add(&wave(slot(i)), Kokkos::complex<float>(static_cast<float>(value(i)), 1));
  }
};

double step(const arrays& a, int count) {
  Kokkos::deep_copy(a.out, 0);
  Kokkos::parallel_for(count, double_add{a});
  Kokkos::parallel_for(count, double_max{a});
  Kokkos::parallel_for(count, complex_add{a});
  double total = 0;
  Kokkos::parallel_reduce(
      a.out.size(), KOKKOS_LAMBDA(std::size_t i, double& sum) { sum += a.out(i); }, total);
  return total;
}
