// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/meaning/float_format.hpp>
#include <floatomic/indexed.hpp>
#include <floatomic/memberwise.hpp>

#include <type_traits>
#include <utility>

namespace floatomic::detail {

template <class Void, template <class...> class Expression, class... Args>
inline constexpr bool compiles_with = false;
template <template <class...> class Expression, class... Args>
inline constexpr bool compiles_with<std::void_t<Expression<Args...>>, Expression, Args...> = true;
template <template <class...> class Expression, class... Args>
inline constexpr bool compiles = compiles_with<void, Expression, Args...>;

// An aggregate shows its members by the initialisers that it accepts.
template <class Member>
struct exactly {
  template <class U, class = std::enable_if_t<std::is_same_v<U, Member>>>
  operator U() const;
};
struct anything {
  template <class U>
  operator U() const;
};

#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wmissing-braces"
#pragma clang diagnostic ignored "-Wmissing-field-initializers"
#endif
template <class T, class... Initialisers>
using braced = decltype(T{std::declval<Initialisers>()...});
#if defined(__clang__)
#pragma clang diagnostic pop
#endif

// Whether so many bytes make up a T, but for the padding that its alignment asks for.
template <class T>
constexpr bool fills(std::size_t bytes) {
  return (bytes + alignof(T) - 1) / alignof(T) * alignof(T) == sizeof(T);
}

// How many members of type Member make up all of T: 2 to 4, or else 0.
template <class T, class Member, class... Found>
constexpr int count_members() {
  constexpr int found = sizeof...(Found);
  if constexpr (found < 4 && compiles<braced, T, Found..., exactly<Member>>) {
    return count_members<T, Member, Found..., exactly<Member>>();
  } else {
    constexpr bool is_packed = fills<T>(found * sizeof(Member));
    return found >= 2 && is_packed && !compiles<braced, T, Found..., anything> ? found : 0;
  }
}

template <class T>
using declared_count = decltype(memberwise<T>::count);
template <class T>
inline constexpr bool is_declared_memberwise = compiles<declared_count, T>;

template <class T>
constexpr auto find_members() {
  if constexpr (is_declared_memberwise<T>) {
    using found = pack<typename memberwise<T>::member_type, memberwise<T>::count>;
    static_assert(
        fills<T>(sizeof(found)),
        "floatomic: a memberwise declaration must name all of the type's members, and no more");
    return found{};
  } else if constexpr (std::is_class_v<T> && std::is_aggregate_v<T>) {
    if constexpr (count_members<T, float>() > 0) {
      return pack<float, count_members<T, float>()>{};
    } else if constexpr (count_members<T, double>() > 0) {
      return pack<double, count_members<T, double>()>{};
    }
  }
}

// T's members as a pack, or void if it is no struct of floats.
template <class T>
struct member_layout {
  using type = decltype(find_members<T>());
};
template <class T>
using members_of = typename member_layout<T>::type;
template <class T>
inline constexpr bool has_members = !std::is_void_v<members_of<T>>;
template <class T>
using member_of = std::remove_extent_t<decltype(members_of<T>::at)>;
template <class T>
inline constexpr int member_count = std::extent_v<decltype(members_of<T>::at)>;

template <class T>
using own_plus = decltype(T(std::declval<T&>() + std::declval<T&>()));
template <class T>
using own_minus = decltype(T(std::declval<T&>() - std::declval<T&>()));
template <class T>
using own_less = decltype(bool(std::declval<T&>() < std::declval<T&>()));
template <class T>
using own_greater = decltype(bool(std::declval<T&>() > std::declval<T&>()));

template <class T>
using own_plus_equals = decltype(std::declval<T&>() += std::declval<const T&>());

// Kokkos' Sum and ScatterView combine with +=, so a type written for them may have nothing else.
template <class T>
inline constexpr bool has_own_plus_equals =
    std::is_class_v<T> && !is_scalar<T> && !is_declared_memberwise<T> &&
    compiles<own_plus_equals, T>;
template <class T>
inline constexpr bool has_only_plus_equals = has_own_plus_equals<T> && !compiles<own_plus, T>;

// How one operation combines two values of a type.
enum class kind { unsupported, scalar, memberwise, indexed, own_operator };

template <class T, bool Orders, template <class...> class... Operators>
constexpr kind find_kind() {
  if constexpr (is_scalar<T>) {
    return kind::scalar;
  } else if constexpr (is_indexed<T>) {
    return Orders ? kind::indexed : kind::unsupported;
  } else if constexpr (!std::is_class_v<T> || (Orders && is_complex<T>)) {
    return kind::unsupported;
  } else if constexpr (is_declared_memberwise<T> && !(Orders && keeps_own_order<T>)) {
    return kind::memberwise;
  } else if constexpr ((compiles<Operators, T> || ...)) {
    return kind::own_operator;
  } else {
    return has_members<T> ? kind::memberwise : kind::unsupported;
  }
}

template <class T, bool Orders, template <class...> class... Operators>
inline constexpr kind kind_under = find_kind<T, Orders, Operators...>();

}  // namespace floatomic::detail
