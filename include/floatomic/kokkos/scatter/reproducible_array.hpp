// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/reproducible_cells.hpp>
#include <floatomic/kokkos/scatter/lent_cells.hpp>
#include <floatomic/kokkos/scatter/phases.hpp>

#include <cstdint>
#include <type_traits>

// What the kernels of a reproducible scatter do with its cells.
namespace floatomic::detail {

// Each real of a value has an integer cell of its own. Every kernel is lent the same cells, so this
// is its own lender.
template <class DataType, class Policy>
struct reproducible_array {
  using T = typename cell_array<DataType>::value_type;
  using real = typename reals_of<T>::real;
  using integers = reproducible_cells<real, settings_of<Policy>>;
  using shape_type = detail::shape<cell_array<DataType>::rank>;
  static constexpr int reals = reals_of<T>::count;

  // It holds no reference to the accessor, and so may outlive it.
  struct cell {
    using value_type = T;
    integers sums;
    pass which;
    std::int64_t first;

    template <class Op>
    KOKKOS_FUNCTION void contribute(const T& x) const {
      constexpr bool negates = std::is_same_v<Op, sub_op>;
      const auto parts = detail::reals_in(x);
      for (int m = 0; m < reals; ++m) {
        if (which == pass::last) {
          sums.add(first + m, negates ? detail::negated(parts.at[m]) : parts.at[m]);
        } else if (!sums.is_bounded()) {
          sums.measure(first + m, parts.at[m]);
        }
      }
    }
  };

  integers sums;
  shape_type layout;
  pass which;

  KOKKOS_FUNCTION const shape_type& shape() const { return layout; }
  KOKKOS_FUNCTION cell at(typename shape_type::place place) const {
    return {sums, which, place.row_start + place.in_row};
  }

  static constexpr bool has_routes = false;
  KOKKOS_FUNCTION bool fits(known /*facts*/) const { return true; }
  template <class Facts>
  KOKKOS_FUNCTION const reproducible_array& assuming(Facts /*facts*/) const {
    return *this;
  }
};

template <class DataType, class Policy>
struct reproducible_lender {
  using cells = reproducible_array<DataType, Policy>;
  using accessor = scatter_accessor<add_op, cells>;
  static constexpr bool may_need_first_pass = true;

  // It keeps nothing in a block's scratch memory.
  struct block {
    template <class Team>
    KOKKOS_FUNCTION void finish(const Team& /*team*/) const {}
  };

  cells all;

  KOKKOS_FUNCTION const cells& lend() const { return all; }
  template <class Team>
  KOKKOS_FUNCTION block begin_block(const Team& /*team*/) const {
    return {};
  }
  KOKKOS_FUNCTION const cells& lend(block /*own*/, int /*thread*/, bool /*is_alone*/) const {
    return all;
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
