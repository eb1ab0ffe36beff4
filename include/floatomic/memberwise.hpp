// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/meaning/float_format.hpp>

#include <complex>

namespace floatomic {

/// The layout that a `memberwise` specialisation names: Count members, from the first byte on.
template <class Member, int Count>
struct members {
  static_assert(detail::is_float_or_double<Member> && Count >= 2 && Count <= 4,
                "floatomic: a member-wise type has two to four floats or doubles");
  using member_type = Member;
  static constexpr int count = Count;
};

/// Declares that T combines member by member, whatever operators it has:
///
///     template <> struct floatomic::memberwise<Vec2> : floatomic::members<float, 2> {};
template <class T>
struct memberwise {};

namespace detail {

// For library templates, which are member-wise only for some of their arguments.
template <class Member, std::size_t Count>
using members_if_float =
    std::conditional_t<is_float_or_double<Member> && Count >= 2 && Count <= 4,
                       members<Member, static_cast<int>(Count)>, memberwise<void>>;

template <class T>
inline constexpr bool is_complex = false;
template <class Real>
inline constexpr bool is_complex<std::complex<Real>> = true;

// Member-wise in add and sub only.
template <class T>
inline constexpr bool keeps_own_comparison = false;

}  // namespace detail

template <class Real>
struct memberwise<std::complex<Real>> : detail::members_if_float<Real, 2> {};

// Listed so that the operators which many codes add to these types do not slow them down.
#if defined(__HIP__)
template <class Member, unsigned Count>
struct memberwise<HIP_vector_type<Member, Count>> : detail::members_if_float<Member, Count> {};
#elif defined(__VECTOR_TYPES_H__)
// clang-format off
template <> struct memberwise<float2> : members<float, 2> {};
template <> struct memberwise<float3> : members<float, 3> {};
template <> struct memberwise<float4> : members<float, 4> {};
template <> struct memberwise<double2> : members<double, 2> {};
template <> struct memberwise<double3> : members<double, 3> {};
// clang-format on
#endif

}  // namespace floatomic
