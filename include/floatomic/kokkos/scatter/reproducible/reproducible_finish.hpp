// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/partial_result.hpp>
#include <floatomic/kokkos/scatter/reproducible/reproducible_array.hpp>

#include <cstdint>

namespace floatomic::detail {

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
