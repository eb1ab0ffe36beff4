// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/meaning/operations.hpp>

#include <type_traits>

// Each misuse trips exactly one assertion. Callers compile nothing more once one has failed.
namespace floatomic::detail {

enum class misuse {
  none,
  reported,  // by an assertion in the type itself
  const_cell,
  integer,
  complex_order,
  indexed_sum,
  unknown_type,
  no_product,
  not_trivially_copyable,
  cannot_split,
  no_whole_instruction,
  wrong_order
};

template <misuse Found>
struct refuse {
  static_assert(Found != misuse::const_cell,
                "floatomic: the cell is const; pass a pointer to a writable cell");
  static_assert(Found != misuse::integer,
                "floatomic: arithmetic is for floating-point cells; for integers use "
                "Kokkos::atomic_* or floatomic::atomic_fetch_update");
  static_assert(Found != misuse::complex_order,
                "floatomic: complex numbers have no min or max; to order them by magnitude use "
                "floatomic::atomic_fetch_update");
  static_assert(Found != misuse::indexed_sum,
                "floatomic: a value with an index takes min and max, not add or sub");
  static_assert(Found != misuse::unknown_type,
                "floatomic: no rule combines this type; use float or double, give a struct the "
                "operator, or declare it with floatomic::memberwise");
  static_assert(Found != misuse::no_product,
                "floatomic: no rule multiplies or divides this type; give it the operator");
  static_assert(Found != misuse::not_trivially_copyable,
                "floatomic: the cell's type must be trivially copyable; default its copy "
                "operations and destructor");
  static_assert(Found != misuse::cannot_split,
                "floatomic: per_member needs a member-wise type; drop the option, or declare the "
                "type with floatomic::memberwise");
  static_assert(
      Found != misuse::no_whole_instruction,
      "floatomic: only 2, 4, 8 or 16 bytes can be accessed as a whole; pad a smaller "
      "type with alignas, or use per_member or a void form, and for a struct with its own "
      "operator floatomic::memberwise too");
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
constexpr misuse combining_misuse() {
  if (is_ill_formed<T>) return misuse::reported;
  if (Op::template kind_of<T> != kind::unsupported) return misuse::none;
  if (std::is_integral_v<T>) return misuse::integer;
  if (std::is_same_v<Op, mul_op> || std::is_same_v<Op, div_op>) return misuse::no_product;
  if (is_complex<T>) return misuse::complex_order;
  return is_indexed<T> ? misuse::indexed_sum : misuse::unknown_type;
}

// Some halves, and the float2 of older HIP headers, spell out an assignment that only copies.
template <class T>
inline constexpr bool copies_as_bytes =
    is_indexed<T> || is_scalar<T> || std::is_trivially_copyable_v<T> ||
    (is_declared_memberwise<T> && std::is_trivially_copy_constructible_v<T>);

template <class Cell, class S, bool CanSplit, bool TakesAnySize>
constexpr misuse access_misuse() {
  using T = std::remove_cv_t<Cell>;
  if (std::is_const_v<Cell>) return misuse::const_cell;
  if (!copies_as_bytes<T>) return misuse::not_trivially_copyable;
  if (S::wants_per_member && !CanSplit && std::is_class_v<T> && !is_scalar<T>) {
    return misuse::cannot_split;
  }
  return TakesAnySize || S::in_thread || is_word_sized<T> ? misuse::none
                                                          : misuse::no_whole_instruction;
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
                        updates_per_member<Op, T, S, Returns> || is_integer<T>>();

// The public functions take no integers, though the layers below them do.
template <class Cell, misuse Otherwise>
inline constexpr misuse public_misuse = std::is_integral_v<Cell> ? misuse::integer : Otherwise;

template <class Op, class T>
inline constexpr bool can_combine = refuse<public_misuse<T, combining_misuse<Op, T>()>>::nothing;

template <class Op, class Cell, class S, bool Returns>
inline constexpr bool can_update =
    refuse<public_misuse<Cell, update_misuse<Op, Cell, S, Returns>>>::nothing;

template <class Op, class Cell, class S>
inline constexpr bool can_update_internally = refuse<update_misuse<Op, Cell, S, false>>::nothing;

template <class Cell, class S>
inline constexpr bool can_transform = refuse<access_misuse<Cell, S, false, false>()>::nothing;

template <class Cell, class S, bool OrderFits, class T = std::remove_cv_t<Cell>>
inline constexpr misuse move_misuse =
    OrderFits ? access_misuse<Cell, S, has_members<T>, moves_per_member<T, S>>()
              : misuse::wrong_order;

template <class Cell, class S>
inline constexpr bool can_load =
    refuse<move_misuse<Cell, S, (S::acquires || !S::releases)>>::nothing;

template <class Cell, class S>
inline constexpr bool can_store =
    refuse<move_misuse<Cell, S, (S::releases || !S::acquires)>>::nothing;

template <class Cell, class S>
inline constexpr bool can_exchange = refuse<move_misuse<Cell, S, true>>::nothing;

}  // namespace floatomic::detail
