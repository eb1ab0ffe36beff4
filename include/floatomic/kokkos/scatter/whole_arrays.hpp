// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/cell_array.hpp>
#include <floatomic/kokkos/detail/space.hpp>
#include <floatomic/kokkos/scatter/partial_result.hpp>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>

// The two things that a ScatterView does to whole arrays: fill one, and combine one into another.
namespace floatomic::detail {

template <class DataType>
struct fill_kernel {
  typename cell_array<DataType>::value_type *data, value;
  cell_positions<cell_array<DataType>::rank> positions;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    data[positions.offset_of(position)] = value;
  }
};

template <class Space, class DataType>
void fill_cells(const Space& space, const cell_array<DataType>& cells,
                const typename cell_array<DataType>::value_type& value) {
  Kokkos::parallel_for(
      "floatomic::scatter::reset", long_range<Space>(space, 0, cells.shape.size()),
      fill_kernel<DataType>{cells.data, value, {cells.shape, cells.shape.nearest_packing()}});
}

template <class Op, class DataType>
struct combine_kernel {
  using T = typename cell_array<DataType>::value_type;
  T* target;
  const T* source;
  cell_positions<cell_array<DataType>::rank> in_target, in_source;
  T untouched;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    const T x = source[in_source.offset_of(position)];
    if constexpr (has_neutral<Op, T>) {
      if (detail::have_same_bits(x, untouched)) return;
    }
    detail::update<Op, false, settings<thread_scope>>(target + in_target.offset_of(position), x);
  }
};

// The part of an array that lies within the extents of another.
template <class DataType, int Rank>
cell_array<DataType> clipped(cell_array<DataType> cells, const shape<Rank>& limit) {
  for (int d = 0; d < Rank; ++d)
    cells.shape.extents[d] = std::min(cells.shape.extents[d], limit.extents[d]);
  return cells;
}

// The cells of `destination` that a ScatterView of this shape contributes to.
template <class DataType, int Rank>
cell_array<DataType> part_for(const shape<Rank>& source, const cell_array<DataType>& destination) {
  for (int d = 0; d < Rank; ++d) {
    if (destination.shape.extents[d] < source.extents[d]) {
      throw std::invalid_argument("floatomic: the destination of contribute has extent " +
                                  std::to_string(destination.shape.extents[d]) + " in dimension " +
                                  std::to_string(d) + ", and the ScatterView " +
                                  std::to_string(source.extents[d]));
    }
  }
  return detail::clipped(destination, source);
}

// The arrays have the same extents. A source cell with the bits of `untouched` changes nothing.
template <class Op, class Space, class DataType>
void combine_cells(const Space& space, const cell_array<DataType>& target,
                   const cell_array<DataType>& source,
                   const typename cell_array<DataType>::value_type& untouched) {
  const packing order = source.shape.nearest_packing();
  Kokkos::parallel_for(
      "floatomic::scatter::contribute", long_range<Space>(space, 0, source.shape.size()),
      combine_kernel<Op, DataType>{
          target.data, source.data, {target.shape, order}, {source.shape, order}, untouched});
}

}  // namespace floatomic::detail
