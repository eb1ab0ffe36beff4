// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/reproducible_cache.hpp>
#include <floatomic/kokkos/scatter/lent_cells.hpp>
#include <floatomic/kokkos/scatter/phases.hpp>
#include <floatomic/kokkos/scatter/reproducible/reproducible_pages.hpp>

#include <cstdint>
#include <type_traits>

// The cells of a ScatterReproducibleSum, as its accessor sees them.
namespace floatomic::detail {

// Each real of a value has an integer cell of its own, which all threads share. A host thread adds
// the limbs of usual contributions in pages of its own, if it can. Only a carry then reaches the
// shared cell, until the pages are merged.
template <class DataType, class Policy>
struct reproducible_array {
  using T = typename cell_array<DataType>::value_type;
  using real = typename reals_of<T>::real;
  using integers = reproducible_cells<real, settings_of<Policy>>;
  using limbs = typename integers::limbs;
  using pages_type = reproducible_pages<limbs>;
  using shape_type = detail::shape<cell_array<DataType>::rank>;
  using cache_type = limb_cache<real, settings_of<Policy>>;
  static constexpr int reals = reals_of<T>::count;

  // A GPU adds rows: of numbers that an accessor gathers, or of the members of a struct.
  static constexpr int gathered_reals =
      row_width_of<add_op, settings_of<Policy>, T, cell_array<DataType>::rank,
                   data_type_parts<DataType>::fixed_last_extent>;
  static constexpr int reals_in_row = reals < widest_row ? reals : widest_row;

  // One pass of a sum.
  struct pass_cells {
    integers sums;
    pass which;
    pages_type* pages;  // Null if there are none.

    KOKKOS_FORCEINLINE_FUNCTION void measure(std::int64_t index, real x) const {
      if (!sums.is_bounded()) sums.measure(index, x);
    }

    __attribute__((noinline)) void add_on_host(std::int64_t index, real x) const {
      if (pages != nullptr) {
        const usual_terms<real> usual = sums.usual_for(index);
        if (limbs* const own = usual.include(x) ? pages->cell(index) : nullptr)
          return sums.add_plainly(own->at, index, usual.limbs_of(x));
      }
      which == pass::last ? sums.add(index, x) : measure(index, x);
    }
  };

  // A GPU needs a copy of the pass. A CPU has few registers, and goes to the job's own.
  struct destination {
    pass_cells copy;
    const pass_cells* original;
    usual_terms<real> quick;  // None, unless there are pages and all cells have one scale.
    limbs* const* table;      // Null if it is not known which thread will use this.
    cache_type cache{};       // A GPU block's, if it has entries.

    template <int Count>
    KOKKOS_FORCEINLINE_FUNCTION void add(std::int64_t first, const pack<real, Count>& row) const {
#if defined(FLOATOMIC_PASS_HOST)
      if (cache.size.entries == 0) {
        for (int i = 0; i < Count; ++i) add_on_host(first + i, row.at[i]);
        return;
      }
#endif
      if (copy.which == pass::first) {
        for (int i = 0; i < Count; ++i) copy.measure(first + i, row.at[i]);
      } else if (cache.size.entries > 0) {
        detail::add_through_cache(copy.sums, cache, first, row);
      } else {
        integers::add_row(copy.sums, first, row);
      }
    }

    __attribute__((always_inline)) void add_on_host(std::int64_t index, real x) const {
      if (__builtin_expect(quick.include(x), 1)) {
        limbs* const own =
            pages_type::in(table != nullptr ? table : original->pages->table(), index);
        if (__builtin_expect(own != nullptr, 1))
          return original->sums.add_plainly(own->at, index, quick.limbs_of(x));
      }
      original->add_on_host(index, x);
    }
  };

  // The cells as a row_gatherer sees them. Its two indices are the parts of a place.
  struct row_cells {
    using settings = settings_of<Policy>;
    static constexpr int rank = 2,
                         row_width = gathered_reals > 1 ? gathered_reals : 2;  // Or unused.
    static constexpr std::size_t fixed_columns = data_type_parts<DataType>::fixed_last_extent;

    struct cell {
      using value_type = real;
      const destination* to;
      std::int64_t index;

      KOKKOS_FUNCTION std::int64_t position() const { return index; }
      template <class Op>
      KOKKOS_FORCEINLINE_FUNCTION void contribute(real x) const {
        to->add(index, pack<real, 1>{{x}});
      }
    };

    destination to;

    KOKKOS_FORCEINLINE_FUNCTION cell operator()(std::int64_t row_start, std::int64_t in_row) const {
      return {&to, row_start + in_row};
    }
    template <int Count>
    KOKKOS_FORCEINLINE_FUNCTION void add_row(std::int64_t first,
                                             const pack<real, Count>& row) const {
      to.add(first, row);
    }
  };

  // It holds no reference to the accessor, and so may outlive it.
  struct cell {
    using value_type = T;
    destination to;
    const row_gatherer<row_cells>* rows;
    typename shape_type::place place;

    template <class Op, int From = 0>
    KOKKOS_FORCEINLINE_FUNCTION void contribute(const T& x) const {
      constexpr int count = reals - From < reals_in_row ? reals - From : reals_in_row;
      const auto parts = detail::reals_in(x);
      pack<real, count> row;
      for (int i = 0; i < count; ++i) {
        const real part = parts.at[From + i];
        row.at[i] = std::is_same_v<Op, sub_op> ? detail::negated(part) : part;
      }
#if defined(FLOATOMIC_PASS_GPU)
      if constexpr (gathered_reals > 1) {
        if (rows != nullptr) {
          const auto held = (*rows)(place.row_start, place.in_row);
          held.link(*rows);
          return held.template contribute<add_op>(row.at[0]);
        }
      }
#endif
      to.add(place.row_start + place.in_row + From, row);
      if constexpr (From + count < reals) contribute<Op, From + count>(x);
    }
  };

  // What a kernel of ours keeps while it calls the functor. The gatherer is here and not in the
  // accessor, since `accumulate` hands out an accessor that many threads share and none destroys.
  class loan {
   public:
    KOKKOS_FORCEINLINE_FUNCTION loan(const destination& to, const shape_type& layout)
        : rows_(row_cells{to}), layout_(layout) {
      // Constants let the compiler see which adds make a row. They move no cell.
      layout_.strides[shape_type::length - 1] = reals;
#if !defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
      layout_.first_indices[shape_type::length - 1] = 0;
#endif
    }
    KOKKOS_FORCEINLINE_FUNCTION operator reproducible_array() const {
      return {rows_.cells().to, layout_, gathered_reals > 1 ? &rows_ : nullptr};
    }

   private:
    row_gatherer<row_cells> rows_;
    shape_type layout_;
  };

  destination to;
  shape_type layout;
  const row_gatherer<row_cells>* rows = nullptr;

  KOKKOS_FUNCTION const shape_type& shape() const { return layout; }
  KOKKOS_FORCEINLINE_FUNCTION cell at(typename shape_type::place place) const {
    return {to, rows, place};
  }

  static constexpr bool has_routes = false;
  KOKKOS_FUNCTION bool fits(known /*facts*/) const { return true; }
  template <class Facts>
  KOKKOS_FORCEINLINE_FUNCTION loan assuming(Facts /*facts*/) const {
    destination outside_blocks = to;
    outside_blocks.cache = {};  // A constant, so that the compiler drops that way.
    return {outside_blocks, layout};
  }
};

}  // namespace floatomic::detail
