// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/binned_cells.hpp>
#include <floatomic/kokkos/detail/cell_array.hpp>

#include <cstdint>

// The kernels that clear and read the cells of a ScatterReproducible. A reader hands each total to
// a `use(index, total)`. An index counts reals, in the order in which the cells are packed.
namespace floatomic::detail {

template <class Real>
struct clear_bins {
  binned_cells<Real> cells;

  KOKKOS_FUNCTION void operator()(std::int64_t slot) const {
    cells.clear_slot(slot, (*cells.status() & has_carries) != 0);
  }
};

template <class Real, class Use>
struct read_bins {
  binned_cells<Real> cells;
  Use use;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const bin_total total = cells.read(index);
    if (!total.is_blank()) use(index, total);
  }
};

// Finds the reals of another array of the same extents, in any layout.
template <class DataType>
struct real_positions {
  using T = typename cell_array<DataType>::value_type;
  static constexpr int reals = reals_of<T>::count;
  cell_positions<cell_array<DataType>::rank> cells;

  KOKKOS_FUNCTION std::int64_t index_of(std::int64_t index) const {
    return cells.offset_of(index / reals) * reals + index % reals;
  }

  // A T may have padding.
  KOKKOS_FUNCTION auto& real_in(T* data, std::int64_t index) const {
    return reinterpret_cast<typename reals_of<T>::real*>(
        data + cells.offset_of(index / reals))[index % reals];
  }
};

// Totals that have left their cells, to travel between ranks or into other cells.
template <class DataType>
struct loose_totals {
  bin_total* totals;
  real_positions<DataType> positions;

  KOKKOS_FUNCTION bin_total& at(std::int64_t index) const {
    return totals[positions.index_of(index)];
  }
  KOKKOS_FUNCTION void operator()(std::int64_t index, const bin_total& total) const {
    at(index) = total;
  }
};

template <class DataType, class Use>
struct read_totals {
  loose_totals<DataType> from;
  Use use;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    if (!from.at(index).is_blank()) use(index, from.at(index));
  }
};

template <class DataType>
struct add_to_bins {
  binned_cells<typename reals_of<typename cell_array<DataType>::value_type>::real> cells;
  real_positions<DataType> positions;

  KOKKOS_FUNCTION void operator()(std::int64_t index, const bin_total& total) const {
    cells.add(positions.index_of(index), total);
  }
};

// Adds the totals to a View. A dry run only looks for errors.
template <class DataType>
struct round_into {
  typename cell_array<DataType>::value_type* data;
  real_positions<DataType> positions;
  word64* dry_run_errors = nullptr;
  const word64* status = nullptr;  // If given, nothing is stored where it calls for a dry run.

  static KOKKOS_FUNCTION bool needs_dry_run(word64 status) {
    return (status & (word64{sum_errors} | has_huge_terms)) != 0;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t index, const bin_total& total) const {
    if (status != nullptr && needs_dry_run(*status)) return;
    auto& cell = positions.real_in(data, index);
    unsigned errors = 0;
    const auto sum = total.added_to(cell, errors);
    if (dry_run_errors == nullptr) {
      cell = sum;
    } else if (errors != 0) {
      detail::update<or_op, false, settings<>>(dry_run_errors, word64{errors});
    }
  }
};

}  // namespace floatomic::detail
