// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/compiles.hpp>
#include <floatomic/memberwise.hpp>

#include <type_traits>
#include <utility>

// Finds the members of a struct of floats. C++17 cannot list a struct's members, but an aggregate
// shows them by the initialisers that it accepts: it has N floats if N values that convert only to
// float initialise it, no further value fits, and they fill its size. Any other type must be
// declared with floatomic::memberwise. All of this happens at compile time.
namespace floatomic::detail {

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

template <class Member, std::size_t /*Place*/>
using exactly_at = exactly<Member>;

// Whether a Member for each place, and then the Further values, initialise a T.
template <class T, class Member, class... Further, std::size_t... Places>
constexpr bool accepts(std::index_sequence<Places...> /*places*/) {
  return compiles<braced, T, exactly_at<Member, Places>..., Further...>;
}

// How many members of type Member make up all of T, or else 0. It bisects between a number of them
// that T accepts and one that is too many.
template <class T, class Member, std::size_t Found = 0,
          std::size_t TooMany = sizeof(T) / sizeof(Member) + 1>
constexpr int count_members() {
  constexpr std::size_t middle = (Found + TooMany) / 2;
  using places = std::make_index_sequence<middle>;
  if constexpr (middle == 0) {
    return 0;
  } else if constexpr (middle == Found) {
    constexpr bool has_more = accepts<T, Member, anything>(places{});
    return fills<T>(Found * sizeof(Member)) && !has_more ? static_cast<int>(Found) : 0;
  } else if constexpr (accepts<T, Member>(places{})) {
    return count_members<T, Member, middle, TooMany>();
  } else {
    return count_members<T, Member, Found, middle>();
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

// Calls `change(member, i)` on each member of x. Padding stays as it is.
template <class T, class Change>
FLOATOMIC_FUNCTION void change_members(T& x, Change change) {
  auto parts = detail::from_bytes<members_of<T>>(x);
  for (int i = 0; i < member_count<T>; ++i) change(parts.at[i], i);
  detail::copy_bytes(x, parts);
}

}  // namespace floatomic::detail
