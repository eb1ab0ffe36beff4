// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Each case must give one error, which holds the text beside its name. Below it stands what that
// error advises, which must build.

#include <Sacado.hpp>
#include <floatomic/kokkos.hpp>

using dual = Sacado::Fad::SFad<double, 2>;

// Not even one that would fit a word, as Sacado's own atomics lock it.
static_assert(!floatomic::is_supported<Sacado::Fad::SFad<float, 1>> &&
              !floatomic::is_supported<Sacado::Fad::DFad<double>>);

template <class T>
void add_square(const Kokkos::View<T*>& sums, const T& x) {
  if constexpr (floatomic::is_supported<T>) {
    floatomic::atomic_add(&sums(0), x * x);
  } else {
    Kokkos::atomic_add(&sums(0), x * x);
  }
}

void misuse([[maybe_unused]] const Kokkos::View<dual*>& sums, [[maybe_unused]] const dual& x) {
#if defined(ELEMENT)  // needs a lock.*keep Kokkos' call
  floatomic::atomic_add(&sums(0), x * x);
#elif defined(ATOMIC_VIEW)  // needs a lock.*keep Kokkos' call
  floatomic::atomic_view{sums}(0) += x * x;
#elif defined(REMEDIES)
  add_square(sums, x);
  add_square(Kokkos::View<double*>(), 1.0);
#endif
}
