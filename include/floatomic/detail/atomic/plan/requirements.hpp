// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/identity.hpp>

#include <type_traits>
#include <utility>

// Each misuse trips exactly one assertion. Callers compile nothing more once one has failed.
namespace floatomic::detail {

enum class misuse {
  none,
  reported,  // by an assertion in the type itself
  const_cell,
  complex_order,
  indexed_sum,
  unknown_type,
  no_product,
  no_integer,
  no_one,
  cannot_split,
  needs_lock,
  proxy,
  wrong_order
};

template <misuse Found>
struct refuse {
  static_assert(Found != misuse::const_cell,
                "floatomic: the cell is const; pass a pointer to a writable cell");
  static_assert(Found != misuse::complex_order,
                "floatomic: complex numbers have no min or max; to order them by magnitude use "
                "floatomic::atomic_fetch_update");
  static_assert(Found != misuse::indexed_sum,
                "floatomic: a value with an index takes min and max, not add or sub");
  static_assert(Found != misuse::unknown_type,
                "floatomic: no rule combines this type; use a float, a double or an integer, give "
                "a struct the "
                "operator, or declare it with floatomic::memberwise");
  static_assert(Found != misuse::no_product,
                "floatomic: no rule multiplies or divides this type; give it the operator");
  static_assert(Found != misuse::no_integer,
                "floatomic: mod, shifts and bitwise operations are for integers; give a struct the "
                "operator, or use floatomic::atomic_fetch_update");
  static_assert(Found != misuse::no_one,
                "floatomic: ++, --, inc and dec are for numbers; on a struct write the add or the "
                "subtraction");
  static_assert(Found != misuse::cannot_split,
                "floatomic: per_member needs a member-wise type; drop the option, or declare the "
                "type with floatomic::memberwise");
  static_assert(
      Found != misuse::needs_lock,
      "floatomic: this call needs a lock, as the value is not trivially copyable or not "
      "1, 2, 4, 8 or 16 bytes; <floatomic/kokkos.hpp> hands a type with its own operators to "
      "Kokkos' lock, under the default scope and order; or let a struct of floats change member by "
      "member: use "
      "per_member, and floatomic::memberwise if it has operators or constructors");
  static_assert(Found != misuse::proxy,
                "floatomic: this is no pointer to a cell, and its type has no such atomic of its "
                "own; on a View of Sacado's numbers, call floatomic::atomic_add(&view(i), x) or "
                "another function that Sacado has, with no policy");
  static_assert(Found != misuse::wrong_order,
                "floatomic: a load cannot release and a store cannot acquire; swap the two, or "
                "use acq_rel");
  static constexpr bool nothing = Found == misuse::none;
};

template <class T>
inline constexpr bool is_ill_formed = false;
template <class Value, class Index>
inline constexpr bool is_ill_formed<indexed<Value, Index>> = !is_indexable<Value, Index>;

template <class Op, class T>
FLOATOMIC_FUNCTION constexpr misuse combining_misuse() {
  if (is_ill_formed<T>) return misuse::reported;
  if (Op::template kind_of<T> != kind::unsupported) return misuse::none;
  if (Op::is_for_integers) return misuse::no_integer;
  if (std::is_same_v<Op, mul_op> || std::is_same_v<Op, div_op>) return misuse::no_product;
  if (is_complex<T>) return misuse::complex_order;
  return is_indexed<T> ? misuse::indexed_sum : misuse::unknown_type;
}

// Some halves, the float2 of older HIP headers and many a user's vector spell out copies that only
// copy. A memberwise declaration says that there is nothing else to them.
template <class T>
inline constexpr bool copies_as_bytes =
    is_indexed<T> || is_scalar<T> || (std::is_trivially_copyable_v<T> && !is_from_sacado<T>) ||
    (is_declared_memberwise<T> && std::is_trivially_destructible_v<T>);

template <class Cell, class S, bool CanSplit, bool TakesAnySize>
constexpr misuse access_misuse() {
  using T = std::remove_cv_t<Cell>;
  if (std::is_const_v<Cell>) return misuse::const_cell;
  if (!copies_as_bytes<T> && !S::in_thread) return misuse::needs_lock;
  if (S::wants_per_member && !CanSplit && std::is_class_v<T> && !is_scalar<T>) {
    return misuse::cannot_split;
  }
  return TakesAnySize || S::in_thread || is_word_sized<T> ? misuse::none : misuse::needs_lock;
}

// Whether an update treats each member as a cell of its own.
template <class Op, class T, class S, bool Returns>
inline constexpr bool updates_per_member = Op::template kind_of<T> == kind::memberwise &&
                                           (S::wants_per_member || (!Returns && !S::wants_whole));

// The same for a load, store or exchange.
template <class T, class S>
inline constexpr bool moves_per_member = S::wants_per_member && has_members<T>;

template <class Op, class Cell, class S, bool Returns, class T = std::remove_cv_t<Cell>>
inline constexpr misuse update_misuse =
    combining_misuse<Op, T>() != misuse::none
        ? combining_misuse<Op, T>()
        : access_misuse<Cell, S, Op::template kind_of<T> == kind::memberwise,
                        updates_per_member<Op, T, S, Returns>>();

// A bool is updated as the byte that it is, by the operations that keep a byte at 0 or 1.
template <class Op, class T>
using updated_as = std::conditional_t<std::is_same_v<std::remove_volatile_t<T>, bool> &&
                                          (Op::selects || is_bitwise<Op::native>),
                                      unsigned char, T>;

template <class Op, class T>
inline constexpr bool can_combine = refuse<combining_misuse<Op, T>()>::nothing;

template <class Op, class Cell, class S, bool Returns>
inline constexpr bool can_update = refuse<update_misuse<Op, Cell, S, Returns>>::nothing;

template <class T>
inline constexpr bool can_step = refuse < has_one<T> ? misuse::none : misuse::no_one > ::nothing;

template <class Cell, class S>
inline constexpr misuse transform_misuse = access_misuse<Cell, S, false, false>();

template <class Cell, class S>
inline constexpr bool can_transform = refuse<transform_misuse<Cell, S>>::nothing;

template <class Cell, class S, bool OrderFits, class T = std::remove_cv_t<Cell>>
inline constexpr misuse move_misuse =
    OrderFits ? access_misuse<Cell, S, has_members<T>, moves_per_member<T, S>>()
              : misuse::wrong_order;

template <class Cell, class S>
inline constexpr bool can_load =
    refuse<move_misuse<Cell, S, (S::acquires || !S::releases)>>::nothing;

// A store, or if Returns an exchange.
template <class Cell, class S, bool Returns>
inline constexpr bool can_write =
    // NOLINTNEXTLINE(readability-simplify-boolean-expr): it takes the parameter for a literal
    refuse<move_misuse<Cell, S, (Returns || S::releases || !S::acquires)>>::nothing;

template <class Cell, class S, bool Compares>
inline constexpr misuse exchange_misuse =
    Compares ? transform_misuse<Cell, S> : move_misuse<Cell, S, true>;

// The address of an element of a Sacado View is no pointer, but an object that acts as one. Each
// public function has an overload for those, which calls the object's own function or refuses.
template <class T>
using dereferenced = decltype(std::declval<T&>().operator->());
template <class Pointer>
using if_proxy = std::enable_if_t<compiles<dereferenced, Pointer>>;

template <class Pointer>
FLOATOMIC_FUNCTION anything refuse_proxy() {
  static_cast<void>(refuse < sizeof(Pointer) == 0 ? misuse::none : misuse::proxy > ::nothing);
  return {};
}

}  // namespace floatomic::detail
