// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Each case must give one error, which holds the text beside its name. Below it stands what that
// error advises, which must build and, as a program, give the right sums.

#include <floatomic/kokkos.hpp>
#include <floatomic/scatter_view.hpp>
// Sacado's overloads are found even though they come later.
#include <Sacado.hpp>

using dual = Sacado::Fad::SFad<double, 2>;

// Not even one that would fit a word, as Sacado's own atomics lock it.
static_assert(!floatomic::is_supported<Sacado::Fad::SFad<float, 1>> &&
              !floatomic::is_supported<Sacado::Fad::DFad<double>>);

int main() {
  const Kokkos::ScopeGuard kokkos;
  const Kokkos::View<dual*> sums("sums", 1, 3);
  const dual x(2, 1, 3.0);
  dual alone = 1;
#if defined(WITH_A_POLICY)  // call floatomic::atomic_add.&view.i., x.
  floatomic::atomic_add(&sums(0), x * x, floatomic::policy<>{});
#elif defined(ATOMIC_VIEW)  // call floatomic::atomic_add.&view.i., x.
  floatomic::atomic_view{sums}(0) += x * x;
#elif defined(REMEDIES)
  floatomic::atomic_add(&sums(0), x * x);
  floatomic::atomic_add(&alone, floatomic::atomic_fetch_add(&sums(0), x));
#endif
  return sums(0).val() == 12 && sums(0).dx(1) == 7 && alone.val() == 10 && alone.dx(1) == 6 ? 0 : 1;
}
