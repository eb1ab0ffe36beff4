// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Kokkos' types mean the same without <floatomic/kokkos.hpp>, and when Kokkos is included last.

#include <floatomic/atomic.hpp>

#include <Kokkos_Core.hpp>

namespace Kokkos {
using triple = Array<double, 3>;
triple operator+(const triple& a, const triple& b);
pair<float, float> operator+(const pair<float, float>& a, const pair<float, float>& b);
}  // namespace Kokkos

namespace {

using floatomic::operation;

template <class T>
constexpr bool takes(operation call) {
  return floatomic::method_of<T>(call).uses != floatomic::technique::unavailable;
}

template <class T>
constexpr bool splits(operation call) {
  return floatomic::method_of<T>(call).per_member;
}

static_assert(splits<Kokkos::complex<double>>(operation::add));
static_assert(!takes<Kokkos::complex<float>>(operation::max));
// The operators that the program has given these count.
static_assert(!splits<Kokkos::triple>(operation::add));
static_assert(!splits<Kokkos::pair<float, float>>(operation::add));
static_assert(splits<Kokkos::Array<float, 3>>(operation::add));
static_assert(!splits<Kokkos::pair<float, float>>(operation::min));
static_assert(!splits<Kokkos::pair<float, int>>(operation::add));
static_assert(takes<Kokkos::ValLocScalar<float, int>>(operation::max));
static_assert(!takes<Kokkos::ValLocScalar<int, int>>(operation::max));
static_assert(floatomic::detail::is_scalar<Kokkos::Experimental::half_t>);
#if defined(KOKKOS_BHALF_T_IS_FLOAT)
static_assert(floatomic::detail::is_scalar<Kokkos::Experimental::bhalf_t>);
#endif

}  // namespace
