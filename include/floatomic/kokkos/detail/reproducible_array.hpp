// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/reproducible_cells.hpp>
#include <floatomic/kokkos/detail/shape.hpp>
#include <floatomic/kokkos/value_types.hpp>

#include <cstdint>
#include <type_traits>

// What the kernels of a reproducible scatter do with its cells.
namespace floatomic::detail {

// Each real of a value has an integer cell of its own.
template <class DataType, class Policy>
struct reproducible_array {
  using T = typename cell_array<DataType>::value_type;
  using real = typename reals_of<T>::real;
  static constexpr int reals = reals_of<T>::count;
  using cells_type = reproducible_cells<real, settings_of<Policy>>;

  struct cell {
    using value_type = T;
    const reproducible_array& owner;
    std::int64_t first;

    template <class Op>
    KOKKOS_FUNCTION void contribute(const T& x) const {
      constexpr bool negates = std::is_same_v<Op, sub_op>;
      const auto parts = detail::reals_in(x);
      for (int m = 0; m < reals; ++m) {
        if (owner.measures) {
          owner.cells.measure(first + m, parts.at[m]);
        } else {
          owner.cells.add(first + m, negates ? detail::negated(parts.at[m]) : parts.at[m]);
        }
      }
    }
  };

  cells_type cells;
  detail::shape<cell_array<DataType>::rank> layout;
  bool measures;  // Whether this is the pass that finds the scales.

  KOKKOS_FUNCTION const auto& shape() const { return layout; }
  KOKKOS_FUNCTION cell at(std::int64_t offset) const { return {*this, offset}; }
};

// Adds each cell to the target. A dry run only looks for overflow.
template <class DataType, class Policy>
struct reproducible_finish {
  using array = reproducible_array<DataType, Policy>;
  using cells_type = typename array::cells_type;

  cells_type cells;
  cell_array<DataType> target;
  bool is_dry_run;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    using cell = typename cells_type::cell;
    if (!is_dry_run && cells.status->errors != 0) return;
    auto* const real = reinterpret_cast<typename array::real*>(
                           target.data + target.shape.offset_of_packed(index / array::reals)) +
                       index % array::reals;
    const auto stored = cells.read(index);
    unsigned errors = 0;
    const auto sum = cell::added_to(*real, stored, cells.scale_of(index), errors);
    if (cell::is_nearly_full(stored.at[cell::head]) ||
        cells.status->truncated > cell::most_truncated) {
      errors |= too_many;
    }
    if (!is_dry_run) {
      *real = sum;
    } else if (errors != 0) {
      cells.report(errors);
    }
  }
};

}  // namespace floatomic::detail
