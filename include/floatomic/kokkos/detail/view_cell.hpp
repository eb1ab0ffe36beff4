// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/value_types.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// A cell of a View, updated in place.
//
// A GPU has no add for one half, but has one for the two halves of an aligned word, and that is far
// faster than a CAS loop. It rewrites the neighbour, which is harmless only if that is a half too.
// A View knows whether it is: at its ends, and between strided cells, there may be anything.
namespace floatomic::detail {

// Whether the other half of the cell's word is a cell of the View.
template <class View, class... Indices>
KOKKOS_FUNCTION bool holds_neighbour(const View& view, const typename View::value_type* cell,
                                     Indices... indices) {
  const std::ptrdiff_t step = detail::offset_in_word(cell) == 0 ? 1 : -1;
  if (view.span_is_contiguous()) {
    return static_cast<std::size_t>(cell - view.data() + step) < view.span();
  }
  const std::ptrdiff_t index[] = {static_cast<std::ptrdiff_t>(indices)..., 0};
  for (unsigned d = 0; d != sizeof...(Indices); ++d) {
    if (view.stride(d) == 1 && static_cast<std::size_t>(index[d] + step) < view.extent(d))
      return true;
  }
  return false;
}

template <class T, class Policy>
struct view_cell {
  using value_type = std::remove_cv_t<T>;
  T* address;
  bool has_neighbour;  // Known only for halves.

  template <class View, class... Indices>
  static KOKKOS_FORCEINLINE_FUNCTION view_cell of(const View& view, Indices... indices) {
    T* const cell = &view(indices...);
    if constexpr (is_half<value_type> && Kokkos::is_view<View>::value) {
      return {cell, detail::holds_neighbour(view, cell, indices...)};
    } else {
      return {cell, false};
    }
  }

  KOKKOS_FUNCTION T* position() const { return address; }

  template <class Op>
  KOKKOS_FORCEINLINE_FUNCTION void contribute(const value_type& x) const {
    if constexpr (is_half<T>) {
      using packed = typename settings_of<Policy>::template with<neighbour_is_half>;
      if constexpr (plan_of<call_for<Op, packed, false, T>, T>().in_global == writing::packed_add) {
        if (has_neighbour) return void(detail::update<Op, false, packed>(address, x));
      }
    }
    detail::checked_update<Op, form::no_value, Policy>(address, x);
  }
};

}  // namespace floatomic::detail
