// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/reproducible_cells.hpp>
#include <floatomic/kokkos/scatter/lent_cells.hpp>
#include <floatomic/kokkos/scatter/phases.hpp>
#include <floatomic/kokkos/scatter/reproducible_pages.hpp>

#include <cstdint>
#include <type_traits>

// What the kernels of a reproducible scatter do with its cells.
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
  static constexpr int reals = reals_of<T>::count;

  // One pass of a sum.
  struct pass_cells {
    integers sums;
    pass which;
    pages_type* pages;  // Null if there are none.

    KOKKOS_FORCEINLINE_FUNCTION void add_to_shared(std::int64_t index, real x) const {
      if (which == pass::last) {
        sums.add(index, x);
      } else if (!sums.is_bounded()) {
        sums.measure(index, x);
      }
    }

    __attribute__((noinline)) void add_on_host(std::int64_t index, real x) const {
      if (pages != nullptr) {
        const usual_terms<real> usual = sums.usual_for(index);
        if (limbs* const own = usual.include(x) ? pages->cell(index) : nullptr)
          return sums.add_plainly(own->at, index, usual.limbs_of(x));
      }
      add_to_shared(index, x);
    }
  };

  // A GPU needs a copy of the pass. A CPU has few registers, and goes to the job's own.
  struct destination {
    pass_cells copy;
    const pass_cells* original;
    usual_terms<real> quick;  // None, unless there are pages and all cells have one scale.
    limbs* const* table;      // Null if it is not known which thread will use this.

    KOKKOS_FORCEINLINE_FUNCTION void add(std::int64_t index, real x) const {
#if defined(FLOATOMIC_PASS_HOST)
      if (__builtin_expect(quick.include(x), 1)) {
        limbs* const own =
            pages_type::in(table != nullptr ? table : original->pages->table(), index);
        if (__builtin_expect(own != nullptr, 1))
          return original->sums.add_plainly(own->at, index, quick.limbs_of(x));
      }
      original->add_on_host(index, x);
#else
      copy.add_to_shared(index, x);
#endif
    }
  };

  // It holds no reference to the accessor, and so may outlive it.
  struct cell {
    using value_type = T;
    destination to;
    std::int64_t first;

    template <class Op>
    KOKKOS_FORCEINLINE_FUNCTION void contribute(const T& x) const {
      const auto parts = detail::reals_in(x);
      for (int m = 0; m < reals; ++m)
        to.add(first + m, std::is_same_v<Op, sub_op> ? detail::negated(parts.at[m]) : parts.at[m]);
    }
  };

  destination to;
  shape_type layout;

  KOKKOS_FUNCTION const shape_type& shape() const { return layout; }
  KOKKOS_FUNCTION cell at(typename shape_type::place place) const {
    return {to, place.row_start + place.in_row};
  }

  static constexpr bool has_routes = false;
  KOKKOS_FUNCTION bool fits(known /*facts*/) const { return true; }
  template <class Facts>
  KOKKOS_FUNCTION reproducible_array assuming(Facts /*facts*/) const {
    reproducible_array same = *this;
    same.layout.strides[shape_type::length - 1] = reals;  // A constant saves a multiplication.
    return same;
  }
};

template <class DataType, class Policy>
struct reproducible_lender {
  using cells = reproducible_array<DataType, Policy>;
  using accessor = scatter_accessor<add_op, cells>;
  static constexpr bool may_need_first_pass = true;

  cells all;

  // To the thread that will use them.
  KOKKOS_FUNCTION cells lend() const {
    cells lent = all;
#if defined(FLOATOMIC_PASS_HOST)
    if (all.to.copy.pages != nullptr) lent.to.table = all.to.copy.pages->table();
#endif
    return lent;
  }
};

// Adds each cell's sums to the target, rounding once. A dry run only looks for errors.
template <class DataType, class Policy>
struct reproducible_finish {
  using array = reproducible_array<DataType, Policy>;
  using T = typename array::T;
  using real = typename array::real;
  using cell = typename array::integers::cell;
  using S = settings_of<Policy>;

  typename array::integers sums;
  T* target;
  cell_positions<cell_array<DataType>::rank> positions;
  bool is_dry_run;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    T* const value = target + positions.offset_of(position);
    const std::int64_t first = position * array::reals;
    if (is_dry_run) {
      for (int m = 0; m < array::reals; ++m) check(reinterpret_cast<real*>(value) + m, first + m);
    } else if (sums.status->errors == 0) {
      add(value, first);
    }
  }

 private:
  KOKKOS_FUNCTION real sum_with(real old, std::int64_t index, unsigned& errors) const {
    return cell::added_to(old, sums.read(index), sums.scale_of(index), errors);
  }

  KOKKOS_FUNCTION void check(const real* member, std::int64_t index) const {
    unsigned errors = 0;
    const real old =
        shares_target<S> ? floatomic::atomic_load(member, policy<system_scope>{}) : *member;
    sum_with(old, index, errors);
    if (cell::is_nearly_full(sums.read(index).at[cell::head]) ||
        sums.status->truncated > cell::most_truncated) {
      errors |= too_many;
    }
    if (errors != 0) sums.report(errors);
  }

  // If others have changed the cell since the dry run, it may overflow now, and is then infinite.
  KOKKOS_FUNCTION void add(T* value, std::int64_t first) const {
    unsigned ignored = 0;
    if constexpr (shares_target<S> && S::template has<whole>) {
      const auto rounded = [&](T old) {
        auto parts = detail::reals_in(old);
        for (int m = 0; m < array::reals; ++m)
          parts.at[m] = sum_with(parts.at[m], first + m, ignored);
        detail::copy_bytes(old, parts);
        return old;
      };
      floatomic::atomic_fetch_update(value, rounded, Policy{});
    } else {
      for (int m = 0; m < array::reals; ++m) {
        real* const member = reinterpret_cast<real*>(value) + m;
        const auto rounded = [&](real old) { return sum_with(old, first + m, ignored); };
        if constexpr (shares_target<S>) {
          floatomic::atomic_fetch_update(member, rounded, Policy{});
        } else {
          *member = rounded(*member);
        }
      }
    }
  }
};

}  // namespace floatomic::detail
