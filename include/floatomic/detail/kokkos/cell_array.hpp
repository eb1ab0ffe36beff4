// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/memory_grain.hpp>
#include <floatomic/detail/kokkos/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace floatomic::detail {

// The element type and rank of a View's data type, such as double*[3], and its last extent if that
// is fixed.
template <class DataType>
struct data_type_parts {
  using value_type = DataType;
  static constexpr int rank = 0;
  static constexpr std::size_t fixed_last_extent = 0;
};
template <class Inner>
struct data_type_parts<Inner*> : data_type_parts<Inner> {
  static constexpr int rank = data_type_parts<Inner>::rank + 1;
};
template <class Inner, std::size_t Extent>
struct data_type_parts<Inner[Extent]> : data_type_parts<Inner*> {
  static constexpr std::size_t fixed_last_extent =
      std::is_array_v<Inner> ? data_type_parts<Inner>::fixed_last_extent : Extent;
};

// Kokkos' other arrays are known by their members, so that nobody pays for their headers.
template <class Array>
using offset_view_members =
    decltype(std::declval<const Array&>().begins(), std::declval<const Array&>().view());
template <class Array>
using dyn_rank_view_members =
    decltype(std::declval<typename Array::traits::array_layout>(),
             std::declval<const Array&>().rank(), std::declval<const Array&>().data());

template <class Array>
inline constexpr bool is_offset_view = compiles<offset_view_members, Array>;
template <class Array>
inline constexpr bool is_kokkos_array = Kokkos::is_view<Array>::value || is_offset_view<Array> ||
                                        compiles<dyn_rank_view_members, Array>;

// A View, DynRankView or OffsetView, with its layout and memory space taken out of its type.
template <class T, int Rank>
struct cell_array {
  using value_type = T;
  static constexpr int rank = Rank;

  value_type* data = nullptr;
  detail::shape<rank> shape;
  bool is_coarse = false;  // See memory_grain.hpp.

  template <class Space, class Array>
  static cell_array of([[maybe_unused]] const Array& array) {
    static_assert(is_kokkos_array<Array>,
                  "floatomic: a scatter target is made from a Kokkos::View, DynRankView or "
                  "OffsetView; wrap other memory in an unmanaged View");
    cell_array cells;
    if constexpr (is_offset_view<Array>) {
      cells = of<Space>(array.view());
      for (int d = 0; d < rank; ++d) cells.shape.first_indices[d] = array.begin(d);
      cells.shape.find_offset_of_zeros();
    } else if constexpr (is_kokkos_array<Array>) {
      if constexpr (can_hold<Space, Array>()) cells.read(array);
    }
    return cells;
  }

 private:
  template <class Space, class Array>
  static constexpr bool can_hold() {
    constexpr bool fits = std::is_same_v<typename Array::value_type, value_type> &&
                          (!Kokkos::is_view<Array>::value ||
                           data_type_parts<typename Array::data_type>::rank == rank);
    static_assert(fits,
                  "floatomic: the View must be writable, with the scatter's value type and rank");
    static_assert(Kokkos::SpaceAccessibility<typename Space::execution_space,
                                             typename Array::memory_space>::accessible,
                  "floatomic: the scatter's execution space cannot reach this View; name the "
                  "View's space as the second template argument");
    return fits;
  }

  template <class Array>
  void read(const Array& array) {
    if constexpr (!Kokkos::is_view<Array>::value) {
      if (static_cast<int>(array.rank()) != rank) {
        throw std::invalid_argument("floatomic: the DynRankView has rank " +
                                    std::to_string(array.rank()) + ", and the scatter target " +
                                    std::to_string(rank));
      }
    }
    data = array.data();
    is_coarse = is_coarse_array<Array>;
    std::size_t strides[9] = {};  // Kokkos adds one for the whole array.
    array.stride(+strides);
    for (int d = 0; d < rank; ++d) {
      shape.extents[d] = static_cast<std::int64_t>(array.extent(static_cast<unsigned>(d)));
      shape.strides[d] = static_cast<std::int64_t>(strides[d]);
    }
  }
};

template <class DataType>
using array_for =
    cell_array<typename data_type_parts<DataType>::value_type, data_type_parts<DataType>::rank>;

template <class DataType, int Rank>
KOKKOS_FORCEINLINE_FUNCTION void set_fixed_extents([[maybe_unused]] shape<Rank>& array) {
  if constexpr (std::is_array_v<DataType>) {
    array.extents[Rank - int{std::rank_v<DataType>}] = std::extent_v<DataType>;
    detail::set_fixed_extents<std::remove_extent_t<DataType>>(array);
  }
}

// The shape of a packed array whose indices start at 0, with all that the data type fixes as
// constants. A kernel then finds a cell as quickly as in a View.
template <class DataType, int Rank>
KOKKOS_FORCEINLINE_FUNCTION shape<Rank> simplest_shape(const shape<Rank>& like, packing order) {
  shape<Rank> simplest = like.from_zero();
  detail::set_fixed_extents<DataType>(simplest);
  return simplest.packed(order);
}

template <class View>
inline constexpr packing packing_of =
    std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft> ? packing::column_major
                                                                    : packing::row_major;

}  // namespace floatomic::detail
