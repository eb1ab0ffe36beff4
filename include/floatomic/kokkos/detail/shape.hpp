// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace floatomic::detail {

// The element type and rank of a View's data type, such as double*[3].
template <class DataType>
struct data_type_parts {
  using value_type = DataType;
  static constexpr int rank = 0;
};
template <class Inner>
struct data_type_parts<Inner*> {
  using value_type = typename data_type_parts<Inner>::value_type;
  static constexpr int rank = data_type_parts<Inner>::rank + 1;
};
template <class Inner, std::size_t Extent>
struct data_type_parts<Inner[Extent]> : data_type_parts<Inner*> {};

// Where the cells of an array lie. Strides serve every layout, so a functor needs to name none.
template <int Rank>
struct shape {
  static_assert(Rank >= 1 && Rank <= 3, "floatomic: a scatter target has rank 1, 2 or 3");
  std::int64_t extents[Rank];
  std::int64_t strides[Rank];

  KOKKOS_FUNCTION std::int64_t size() const {
    std::int64_t cells = 1;
    for (const std::int64_t extent : extents) cells *= extent;
    return cells;
  }

  template <class... Indices>
  KOKKOS_FUNCTION std::int64_t offset(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank && (!std::is_floating_point_v<Indices> && ...),
                  "floatomic: give one integer index for each dimension of the scatter target");
    const std::int64_t at[] = {static_cast<std::int64_t>(indices)...};
    std::int64_t sum = 0;
    for (int d = 0; d < Rank; ++d) {
#if defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
      if (at[d] < 0 || at[d] >= extents[d]) Kokkos::abort("floatomic: scatter index out of bounds");
#endif
      sum += at[d] * strides[d];
    }
    return sum;
  }

  // The same extents in row-major order, with cells `spacing` apart.
  KOKKOS_FUNCTION shape packed(std::int64_t spacing = 1) const {
    shape result = *this;
    for (int d = Rank - 1; d >= 0; --d) {
      result.strides[d] = spacing;
      spacing *= extents[d];
    }
    return result;
  }

  // The offset here of the cell that `packed()` has at `position`.
  KOKKOS_FUNCTION std::int64_t offset_of_packed(std::int64_t position) const {
    std::int64_t sum = 0;
    for (int d = Rank - 1; d > 0; --d) {
      sum += position % extents[d] * strides[d];
      position /= extents[d];
    }
    return sum + position * strides[0];
  }
};

// A View with its layout and memory space taken out of its type.
template <class DataType>
struct cell_array {
  using value_type = typename data_type_parts<DataType>::value_type;
  static constexpr int rank = data_type_parts<DataType>::rank;

  value_type* data;
  detail::shape<rank> shape;

  template <class Space, class View>
  static cell_array of(const View& view) {
    using parts = data_type_parts<typename View::data_type>;
    constexpr bool fits =
        std::is_same_v<typename parts::value_type, value_type> && parts::rank == rank;
    static_assert(fits,
                  "floatomic: the View must be writable, with the scatter's value type and rank");
    static_assert(Kokkos::SpaceAccessibility<typename Space::execution_space,
                                             typename View::memory_space>::accessible,
                  "floatomic: the scatter's execution space cannot reach this View; name the "
                  "View's space as the second template argument");
    cell_array cells{};
    if constexpr (fits) cells.data = view.data();
    for (int d = 0; d < rank; ++d) {
      cells.shape.extents[d] = static_cast<std::int64_t>(view.extent(static_cast<unsigned>(d)));
      cells.shape.strides[d] = static_cast<std::int64_t>(view.stride(static_cast<unsigned>(d)));
    }
    return cells;
  }
};

}  // namespace floatomic::detail
