// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/core.hpp>

#include <type_traits>

namespace floatomic::detail {

// What indexing an atomic_view or an accessor gives. Cell has a value_type, and carries out
// `contribute<Op>(x)`. Only is the scatter's operation, or void if all are welcome.
template <class Cell, class Only>
class element {
 public:
  using value_type = typename Cell::value_type;

  KOKKOS_FORCEINLINE_FUNCTION explicit element(const Cell& cell) : cell_(cell) {}
  element(const element&) = default;
  void operator=(const element&) = delete;  // It would change no cell.

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const value_type& x) const { contribute<add_op>(x); }
  KOKKOS_FORCEINLINE_FUNCTION void operator-=(const value_type& x) const { contribute<sub_op>(x); }
  KOKKOS_FORCEINLINE_FUNCTION void operator*=(const value_type& x) const { contribute<mul_op>(x); }
  KOKKOS_FORCEINLINE_FUNCTION void operator/=(const value_type& x) const { contribute<div_op>(x); }
  KOKKOS_FORCEINLINE_FUNCTION void operator%=(const value_type& x) const { contribute<mod_op>(x); }
  KOKKOS_FORCEINLINE_FUNCTION void operator&=(const value_type& x) const { contribute<and_op>(x); }
  KOKKOS_FORCEINLINE_FUNCTION void operator|=(const value_type& x) const { contribute<or_op>(x); }
  KOKKOS_FORCEINLINE_FUNCTION void operator^=(const value_type& x) const { contribute<xor_op>(x); }
  KOKKOS_FORCEINLINE_FUNCTION void operator<<=(const value_type& x) const {
    contribute<lshift_op>(x);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator>>=(const value_type& x) const {
    contribute<rshift_op>(x);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator++() const { step<add_op>(); }
  KOKKOS_FORCEINLINE_FUNCTION void operator--() const { step<sub_op>(); }
  KOKKOS_FORCEINLINE_FUNCTION void operator++(int) const { ++*this; }
  KOKKOS_FORCEINLINE_FUNCTION void operator--(int) const { --*this; }
  KOKKOS_FORCEINLINE_FUNCTION void min(const value_type& x) const { contribute<min_op>(x); }
  KOKKOS_FORCEINLINE_FUNCTION void max(const value_type& x) const { contribute<max_op>(x); }
  KOKKOS_FORCEINLINE_FUNCTION void update(const value_type& x) const { contribute<Only>(x); }

 protected:
  Cell cell_;

 private:
  template <class By>
  KOKKOS_FORCEINLINE_FUNCTION void step() const {
    if constexpr (can_step<value_type>) contribute<By>(detail::one<value_type>());
  }

  template <class By>
  KOKKOS_FORCEINLINE_FUNCTION void contribute([[maybe_unused]] const value_type& x) const {
    constexpr bool is_welcome = std::is_void_v<Only> || std::is_same_v<By, Only> ||
                                (std::is_same_v<By, sub_op> && std::is_same_v<Only, add_op>) ||
                                (std::is_same_v<By, div_op> && std::is_same_v<Only, mul_op>);
    static_assert(is_welcome,
                  "floatomic: this is not the scatter's operation; a sum takes += and -=, a "
                  "product *= and /=, a min .min(x), a max .max(x), and each of them .update(x)");
    static_assert(!std::is_void_v<By>,
                  "floatomic: an atomic_view has no operation of its own; for update(x) write "
                  "+= x, .min(x) or .max(x)");
    if constexpr (is_welcome && !std::is_void_v<By>) cell_.template contribute<By>(x);
  }
};

}  // namespace floatomic::detail
