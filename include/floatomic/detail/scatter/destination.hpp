// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/cell_array.hpp>
#include <floatomic/detail/kokkos/reduction_start.hpp>
#include <floatomic/detail/scatter/accumulators/half.hpp>
#include <floatomic/detail/scatter/accumulators/value.hpp>
#include <floatomic/detail/scatter/storage/thread_copies.hpp>

#include <cstdint>
#include <type_traits>

namespace floatomic::detail {

template <class Op, class T>
inline constexpr bool sums_halves = std::is_same_v<Op, add_op> && is_half<T>;

template <class Op, class T, class S = settings<>>
using accumulator_for =
    std::conditional_t<sums_halves<Op, T>, half_accumulator<T, S, kokkos_library>,
                       value_accumulator<Op, T, S, kokkos_library>>;

// Whether an update of a thread's copy marks the start of its row, and not its own cell.
template <int Rank>
KOKKOS_FORCEINLINE_FUNCTION bool marks_rows(const shape<Rank>& array) {
  return Rank > 1 && array.strides[array.length - 1] == 1;
}

// Where a kernel's updates go: all that an accessor needs to know. It owns nothing.
template <class Accumulator, int Rank>
struct destination {
  Accumulator cells{};
  detail::shape<Rank> shape;
  route way = route::atomic;
  thread_copies* copies = nullptr;  // On the copy route.
  std::int64_t first_mark = 0;      // In bytes, from the cells of such a copy.
  sending how;                      // On a GPU.
  std::size_t own_bytes = 0;        // Of shared cells that the library holds.

  // Straight into an array.
  static destination in(const cell_array<typename Accumulator::value_type, Rank>& array) {
    destination made;
    const std::int64_t size = array.shape.size(), gapless = array.shape.span() == size ? size : 0;
    if constexpr (sums_halves<typename Accumulator::operation, typename Accumulator::value_type>) {
      made.cells.halves = {array.data, gapless, array.is_coarse};
    } else {
      made.cells = {array.data, gapless, array.is_coarse};
    }
    made.shape = array.shape;
    return made;
  }

  // The next two give the same destination with constants for what the caller knows, so that a
  // kernel finds a cell as quickly as in a View.

  template <class DataType>
  KOKKOS_FORCEINLINE_FUNCTION destination known_packed(packing order) const {
    destination known = *this;
    known.shape = detail::simplest_shape<DataType>(shape, order);
    return known;
  }

  // Its indices start at 0, and dimension `fastest` has a stride of 1. That may be -1, for none.
  KOKKOS_FORCEINLINE_FUNCTION destination known_unit_stride(int fastest) const {
    destination known = *this;
    known.shape = shape.from_zero();
    if (fastest >= 0) known.shape.strides[fastest] = 1;
    return known;
  }
};

}  // namespace floatomic::detail
