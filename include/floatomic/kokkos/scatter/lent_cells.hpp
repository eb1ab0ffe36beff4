// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/accessor.hpp>
#include <floatomic/kokkos/scatter/host_copies.hpp>

#include <cstdint>
#include <type_traits>

// The cells that a method lends to a kernel: the target itself, or a private copy of it.
//
// A functor names one accessor type, whatever method is chosen, as nvcc has no generic lambdas. So
// the method is a value here, and not a type. A kernel that knows it sets it to a constant and
// inlines the functor, and the compiler then drops the other branches.
namespace floatomic::detail {

// Where an update goes.
enum class route {
  own,     // To cells that nobody else updates, with plain code.
  host,    // To this host thread's copy, whole or in pages.
  block,   // To a copy that the threads of a GPU block share.
  shared,  // To the target, atomically.
  nowhere  // It is discarded.
};

// What a kernel knows about its routes when it is compiled.
enum class known {
  nothing,
  shared,
  own_row_major,  // Also that the last stride is 1.
  host_row_major
};

template <known Facts>
using known_constant = std::integral_constant<known, Facts>;

// With AreIntegersWelcome, the types that ScatterView takes; otherwise those of the atomics.
template <class Op, class DataType, class Policy, bool AreIntegersWelcome = false>
struct lent_cells {
  using T = typename cell_array<DataType>::value_type;
  using S = settings_of<Policy>;
  using copies_type = host_copies<Op, DataType, Policy>;
  using shape_type = detail::shape<cell_array<DataType>::rank>;

  static constexpr bool has_routes = true;

  template <class By>
  static KOKKOS_FUNCTION constexpr bool can_contribute() {
    if constexpr (AreIntegersWelcome) {
      return can_update_internally<By, T, S>;
    } else {
      return can_update<By, T, S, false>;
    }
  }

  // Where the updates go. It holds no reference to the accessor, and so may outlive it.
  struct destination {
    route way;
    T* data;  // On the host route, null unless the copy is whole.
    T* const* pages;
    copies_type* copies;
  };

  struct cell {
    using value_type = T;
    destination to;
    std::int64_t row_start, in_row;

    template <class By>
    KOKKOS_FORCEINLINE_FUNCTION void contribute([[maybe_unused]] const T& x) const {
      if constexpr (can_contribute<By>()) {
        if (to.way == route::own || (to.way == route::host && to.data != nullptr)) {
          update<By, thread_scope>(to.data + row_start, x);
        } else if (to.way == route::shared) {
          detail::update<By, false, S>(to.data + row_start + in_row, x);
        } else if (to.way == route::host) {
          update_page<By>(x);
        } else if (to.way == route::block) {
          update<By, block_scope>(to.data + row_start, x);
        }
      }
    }

   private:
    template <class By, class Scope>
    KOKKOS_FORCEINLINE_FUNCTION void update(T* row, const T& x) const {
      detail::update<By, false, typename S::template with<Scope>>(row + in_row, x);
    }

    template <class By>
    KOKKOS_FORCEINLINE_FUNCTION void update_page([[maybe_unused]] const T& x) const {
#if defined(FLOATOMIC_PASS_HOST)
      if constexpr (AreIntegersWelcome || has_neutral<Op, T>) {
        T* const page = to.pages[page_geometry::page_of(row_start)];
        if (__builtin_expect(page != nullptr, 1)) {
          update<By, thread_scope>(page + page_geometry::in_page(row_start), x);
        } else {
          to.copies->template contribute<By>(row_start, in_row, x);
        }
      }
#endif
    }
  };

  destination to;
  shape_type layout;
  bool has_rows = false;  // As host_copies has.

  static KOKKOS_FUNCTION lent_cells in(const cell_array<DataType>& array, route way) {
    return {{way, array.data, nullptr, nullptr}, array.shape};
  }

  static lent_cells from(copies_type& copies, typename copies_type::loan lent) {
    return {{route::host, lent.whole, lent.pages, &copies}, copies.shape(), copies.has_rows()};
  }

  KOKKOS_FUNCTION const shape_type& shape() const { return layout; }

  KOKKOS_FORCEINLINE_FUNCTION cell at(typename shape_type::place place) const {
    if (has_rows) return {to, place.row_start, place.in_row};
    return {to, place.row_start + place.in_row, 0};
  }

  KOKKOS_FUNCTION bool fits(known facts) const {
    const bool is_own = to.way == route::own || (to.way == route::host && to.data != nullptr);
    const bool is_row_major = layout.strides[last] == 1;
    switch (facts) {
      case known::shared: return to.way == route::shared;
      case known::own_row_major: return is_own && is_row_major;
      case known::host_row_major:
        return is_row_major &&
               (is_own || (to.way == route::host && has_rows == pages_by_row<DataType>));
      default: return true;
    }
  }

  // The same cells, with constants for what is known. They must fit that.
  template <known Facts>
  KOKKOS_FORCEINLINE_FUNCTION lent_cells assuming(known_constant<Facts> /*facts*/) const {
    lent_cells cells = *this;
    if constexpr (Facts != known::nothing) {
      cells.to.way = Facts == known::shared          ? route::shared
                     : Facts == known::own_row_major ? route::own
                                                     : route::host;
      cells.has_rows = Facts == known::host_row_major && pages_by_row<DataType>;
      if constexpr (Facts != known::shared) cells.layout.strides[last] = 1;
    }
    return cells;
  }

 private:
  static constexpr int last = shape_type::length - 1;
};

}  // namespace floatomic::detail
