// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/float_format.hpp>

#include <complex>

namespace floatomic {

/// The layout that a `memberwise` specialisation names: Count members, from the first byte on.
template <class Member, int Count>
struct members {
  static_assert(detail::is_float_or_double<Member> && Count >= 1,
                "floatomic: the members of a member-wise type are floats or doubles");
  using member_type = Member;
  static constexpr int count = Count;
};

namespace detail {

struct no_members {};

// For library templates, which are declared only for some of their arguments.
template <class Member, std::size_t Count>
using members_if_float = std::conditional_t<is_float_or_double<Member> && Count >= 2,
                                            members<Member, static_cast<int>(Count)>, no_members>;

template <class T, class Layout = decltype(library_layout<T>())>
using library_members = members_if_float<typename Layout::member_type, Layout::count>;

template <class T>
inline constexpr bool is_complex = compiles<kokkos_complex_real, T>;
template <class Real>
inline constexpr bool is_complex<std::complex<Real>> = true;

// Member-wise in add and sub only.
template <class T>
inline constexpr bool keeps_own_comparison = compiles<kokkos_pair_member, T>;

}  // namespace detail

/// Declares that T combines member by member, whatever operators it has:
///
///     template <> struct floatomic::memberwise<Vec2> : floatomic::members<float, 2> {};
///
/// Complex numbers, HIP's vectors and Kokkos::pair are declared already.
template <class T>
struct memberwise : detail::library_members<T> {};

template <class Real>
struct memberwise<std::complex<Real>> : detail::members_if_float<Real, 2> {};

}  // namespace floatomic
