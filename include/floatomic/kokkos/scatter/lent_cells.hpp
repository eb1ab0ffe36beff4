// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/accessor.hpp>
#include <floatomic/kokkos/scatter/blocks/block_route.hpp>
#include <floatomic/kokkos/scatter/host/paged_copies.hpp>
#include <floatomic/kokkos/scatter/host/whole_copies.hpp>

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
  copy,    // To this host thread's whole copy.
  pages,   // To this host thread's pages, if it has the one.
  block,   // To a copy or a cache that the threads of a GPU block share.
  shared,  // To the target, atomically.
  nowhere  // It is discarded.
};

// What a kernel knows about its routes when it is compiled.
enum class known {
  nothing,
  shared,
  own_row_major,  // Also that the last stride is 1.
  copy_row_major  // Also that the copy has the simplest_shape.
};

template <known Facts>
using known_constant = std::integral_constant<known, Facts>;

template <class Op, class DataType, class Policy>
struct lent_cells {
  using T = typename cell_array<DataType>::value_type;
  using S = settings_of<Policy>;
  using pages_type = paged_copies<Op, DataType, Policy>;
  using shape_type = detail::shape<cell_array<DataType>::rank>;

  static constexpr bool has_routes = true;

  // For row_gatherer.
  using settings = S;
  static constexpr int rank = cell_array<DataType>::rank;
  static constexpr std::size_t fixed_columns = data_type_parts<DataType>::fixed_last_extent;
  // The host holds no row back, yet a gatherer's elements would keep GCC from vectorising its
  // loops.
  static constexpr int row_width =
      runs_on_host<Kokkos::DefaultExecutionSpace> ? 1 : row_width_of<Op, S, T, rank, fixed_columns>;

  // Where the updates go. It holds no reference to the accessor, and so may outlive it.
  struct destination {
    route way;
    bool is_coarse;  // The target's memory, as in memory_grain.hpp.
    T* data;
    page_mark* marks;  // On the copy route.
    T* const* table;   // These two on the pages route.
    pages_type* pages;
    row_cache<T, S> cache{};  // On the block route.
  };

  struct cell {
    using value_type = T;
    destination to;
    std::int64_t row_start, in_row;

    KOKKOS_FUNCTION std::int64_t position() const { return row_start + in_row; }

    template <class By>
    KOKKOS_FORCEINLINE_FUNCTION void contribute([[maybe_unused]] const T& x) const {
      if constexpr (can_update<By, T, S, false>) {
        if (may_own && to.way == route::own) {
          update<By, thread_scope>(to.data + row_start, x);
        } else if (to.way == route::shared) {
          detail::update_by_grain<By, S>(to.is_coarse, to.data + row_start + in_row, x);
        } else if (to.way == route::copy || to.way == route::pages) {
          update_on_host<By>(x);
        } else if (to.way == route::block) {
          // Field by field, or GCC keeps this cell in memory, and vectorises no loop on the host.
          const cache_geometry& size = to.cache.size;
          const row_cache<T, S> cache{to.cache.memory, {size.entries, size.width, size.shift}};
          detail::update_in_block<By>(to.is_coarse, cache, to.data,
                                      static_cast<std::uint32_t>(position()), 0, pack<T, 1>{{x}});
        }
      }
    }

   private:
#if defined(FLOATOMIC_PASS_GPU)
    static constexpr bool may_own = false;
#else
    static constexpr bool may_own = true;
#endif

    template <class By, class Scope>
    KOKKOS_FORCEINLINE_FUNCTION void update(T* row, const T& x) const {
      detail::update<By, false, typename S::template with<Scope>>(row + in_row, x);
    }

    template <class By>
    KOKKOS_FORCEINLINE_FUNCTION void update_on_host([[maybe_unused]] const T& x) const {
#if defined(FLOATOMIC_PASS_HOST)
      if constexpr (has_neutral<Op, T>) {
        if (to.way == route::copy) {
          marked_copy<Op, T, Policy>{to.data, to.marks}.template contribute<By>(row_start, in_row,
                                                                                x);
        } else if (T* const row = thread_tables<T>::in(to.table, row_start)) {
          update<By, thread_scope>(row, x);
        } else {
          // Where GCC knows that there are no pages but not the route, it would warn of this call.
          if (to.pages == nullptr) __builtin_unreachable();
          to.pages->template contribute<By>(row_start, in_row, x);
        }
      }
#endif
    }
  };

  destination to;
  shape_type layout;
  bool has_rows = false;  // As host_copies has.

  static KOKKOS_FUNCTION lent_cells in(const cell_array<DataType>& array, route way) {
    return {{way, array.is_coarse, array.data, nullptr, nullptr, nullptr}, array.shape};
  }

  static lent_cells from(const host_copies<DataType>& copies,
                         const marked_copy<Op, T, Policy>& own) {
    return {{route::copy, false, own.cells, own.marks, nullptr, nullptr},
            copies.shape(),
            copies.has_rows()};
  }

  static lent_cells from(pages_type& pages) {
    return {{route::pages, false, nullptr, nullptr, pages.lend(), &pages},
            pages.shape(),
            pages.has_rows()};
  }

  KOKKOS_FUNCTION const shape_type& shape() const { return layout; }

  KOKKOS_FORCEINLINE_FUNCTION cell at(typename shape_type::place place) const {
    if (has_rows) return {to, place.row_start, place.in_row};
    return {to, place.row_start + place.in_row, 0};
  }

  // Only a GPU gathers rows, and it has no other routes.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void add_row(std::int64_t first, const pack<T, Count>& values) const {
    const std::int64_t stride = layout.strides[last];
    if (to.way == route::shared) {
      if constexpr (grain_matters<S>) {
        if (to.is_coarse) return detail::add_row<if_coarse<S>>(to.data + first, stride, values);
      }
      detail::add_row<S>(to.data + first, stride, values);
    } else if (to.way == route::block) {
      detail::update_in_block<add_op>(to.is_coarse, to.cache, to.data,
                                      static_cast<std::uint32_t>(first), stride, values);
    }
  }

  KOKKOS_FUNCTION bool fits(known facts) const {
    switch (facts) {
      case known::shared: return to.way == route::shared;
      case known::own_row_major: return to.way == route::own && layout.strides[last] == 1;
      case known::copy_row_major:
        return to.way == route::copy && has_rows == pages_by_row<DataType> &&
               layout.is_indexed_like(simplest_layout());
      default: return true;
    }
  }

  // The same cells, with constants for what is known. They must fit that.
  template <known Facts>
  KOKKOS_FORCEINLINE_FUNCTION lent_cells assuming(known_constant<Facts> /*facts*/) const {
    lent_cells cells = *this;
    if constexpr (Facts == known::copy_row_major) {
      cells.to.way = route::copy;
      cells.has_rows = pages_by_row<DataType>;
      cells.layout = simplest_layout();
    } else if constexpr (Facts != known::nothing) {
      cells.to.way = Facts == known::shared ? route::shared : route::own;
      cells.has_rows = false;
      if constexpr (Facts != known::shared) cells.layout.strides[last] = 1;
    }
    return cells;
  }

 private:
  static constexpr int last = shape_type::length - 1;

  KOKKOS_FORCEINLINE_FUNCTION shape_type simplest_layout() const {
    return detail::simplest_shape<DataType>(layout, packing::row_major);
  }
};

}  // namespace floatomic::detail
