// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_Core.hpp>
#include <floatomic/atomic.hpp>

#if defined(KOKKOS_ENABLE_SYCL) || defined(KOKKOS_ENABLE_OPENACC) || \
    defined(KOKKOS_ENABLE_OPENMPTARGET)
#error "floatomic supports Kokkos' host, CUDA and HIP devices, not SYCL, OpenACC or OpenMPTarget"
#endif

namespace floatomic {

template <class Real>
struct memberwise<Kokkos::complex<Real>> : detail::members_if_float<Real, 2> {};

template <class Member, std::size_t Count>
struct memberwise<Kokkos::Array<Member, Count>> : detail::members_if_float<Member, Count> {};

template <class Member>
struct memberwise<Kokkos::pair<Member, Member>> : detail::members_if_float<Member, 2> {};

namespace detail {

template <class Real>
inline constexpr bool is_complex<Kokkos::complex<Real>> = true;

template <class Member>
inline constexpr bool keeps_own_comparison<Kokkos::pair<Member, Member>> = true;

template <class Value, class Index>
struct val_loc_parts {
  using value_type = Value;
  using index_type = Index;
  static FLOATOMIC_FUNCTION Value value(const Kokkos::ValLocScalar<Value, Index>& x) {
    return x.val;
  }
  static FLOATOMIC_FUNCTION Index index(const Kokkos::ValLocScalar<Value, Index>& x) {
    return x.loc;
  }
};

template <class Value, class Index>
struct indexed_parts<Kokkos::ValLocScalar<Value, Index>>
    : std::conditional_t<is_indexable<Value, Index>, val_loc_parts<Value, Index>,
                         indexed_parts<void>> {};

// Without a GPU, Kokkos' halves are floats.
#if defined(KOKKOS_HALF_T_IS_FLOAT) && !KOKKOS_HALF_T_IS_FLOAT
template <>
struct float_format<Kokkos::Experimental::half_t> : binary16 {};
#endif
#if defined(KOKKOS_BHALF_T_IS_FLOAT) && !KOKKOS_BHALF_T_IS_FLOAT
template <>
struct float_format<Kokkos::Experimental::bhalf_t> : bfloat16 {};
#endif

}  // namespace detail
}  // namespace floatomic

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
