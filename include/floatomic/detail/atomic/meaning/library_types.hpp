// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/own_sum.hpp>
#include <floatomic/detail/base/bits.hpp>
#include <floatomic/detail/base/compiles.hpp>
#include <floatomic/detail/base/type_name.hpp>

#include <string_view>
#include <type_traits>

// The types of CUDA, HIP, SYCL, Kokkos and Sacado that have a meaning of their own here. Each is
// known by its name and its shape, and so needs none of their headers.
namespace floatomic::detail {

// SYCL's types lie in inner namespaces that change with its version.
template <class T>
constexpr bool is_from_sycl(std::string_view last_part) {
  return name_starts_with<T>("sycl::") && name_ends_with<T>(last_part);
}

template <class T>
inline constexpr bool is_vendor_half = is_named<T>("__half") || is_from_sycl<T>("::half");
template <class T>
inline constexpr bool is_vendor_bfloat =
    is_named<T>("__nv_bfloat16") || is_named<T>("__hip_bfloat16") || is_named<T>("hip_bfloat16") ||
    is_from_sycl<T>("::bfloat16");

// Not every compiler or pass has this type, and no macro says reliably which do.
template <class T>
inline constexpr bool is_builtin_half = is_named<T>("_Float16");

// Kokkos' half_t and bhalf_t wrap a vendor's half. Without a GPU they are plain floats.
template <class T>
using wrapped_by_kokkos = std::enable_if_t<name_starts_with<T>("Kokkos::"), typename T::impl_type>;

template <class T>
using kokkos_complex_real =
    std::enable_if_t<name_starts_with<T>("Kokkos::complex<"), typename T::value_type>;

// Of a pair of one type.
template <class T>
using kokkos_pair_member =
    std::enable_if_t<name_starts_with<T>("Kokkos::pair<") &&
                         std::is_same_v<typename T::first_type, typename T::second_type>,
                     typename T::first_type>;

template <class T>
using kokkos_val_loc_value =
    std::enable_if_t<name_starts_with<T>("Kokkos::ValLocScalar<"), decltype(T::val)>;

// A View keeps the parts of such a number apart, and Sacado's own atomics lock it.
template <class T>
inline constexpr bool is_from_sacado = name_starts_with<T>("Sacado::");

template <class Member, std::size_t Count>
struct uniform_layout {
  using member_type = Member;
  static constexpr std::size_t count = Count;
};

// Called only for its type. HIP's float2 and its kin are all one template.
template <template <class, unsigned> class Vector, class Member, unsigned Count>
uniform_layout<Member, Count> layout_of_template(const Vector<Member, Count>*);
template <class T>
using hip_vector_layout =
    std::enable_if_t<name_starts_with<T>("HIP_vector_type<"),
                     decltype(detail::layout_of_template(static_cast<T*>(nullptr)))>;

// The members of a library's type that is no aggregate, and that the library adds member by member.
// CUDA's vectors and Kokkos::Array need no entry: they are aggregates with no operators, and any
// that a program gives them count, as for a double2 that holds a compensated sum.
template <class T>
constexpr auto library_layout() {
  if constexpr (compiles<kokkos_complex_real, T>) {
    return uniform_layout<kokkos_complex_real<T>, 2>{};
  } else if constexpr (compiles<kokkos_pair_member, T>) {
    return uniform_layout<std::conditional_t<has_own_sum<T>, void, kokkos_pair_member<T>>, 2>{};
  } else if constexpr (compiles<hip_vector_layout, T>) {
    return hip_vector_layout<T>{};
  } else {
    return uniform_layout<void, 0>{};
  }
}

}  // namespace floatomic::detail
