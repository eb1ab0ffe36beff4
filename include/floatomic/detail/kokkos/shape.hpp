// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace floatomic::detail {

// Which index moves fastest through an array with no gaps: the last, or the first.
enum class packing { row_major, column_major };

// Kernels go over the dimensions by folding these. GCC would unroll a loop too late to see which
// strides are constants, and would judge the functor too long to inline.
template <int Count>
using dimensions = std::make_integer_sequence<int, Count>;

// Where the cells of an array lie. An offset counts cells from the array's first one. Strides serve
// every layout, so a functor needs to name none.
template <int Rank>
struct shape {
  static_assert(Rank <= 8, "floatomic: a scatter target has rank 0 to 8, as a Kokkos::View does");
  static constexpr int length = Rank > 0 ? Rank : 1;

  // Rank 0 has one dimension of one cell, which takes no index.
  std::int64_t extents[length] = {1};
  std::int64_t strides[length] = {1};
  std::int64_t first_indices[length] = {};  // Not zero in an OffsetView.
  std::int64_t offset_of_zeros = 0;         // Where indices that are all 0 would lead.

  KOKKOS_FUNCTION std::int64_t size() const {
    std::int64_t cells = 1;
    for (const std::int64_t extent : extents) cells *= extent;
    return cells;
  }

  // One more than the greatest offset.
  std::int64_t span() const {
    std::int64_t greatest = 0;
    for (int d = 0; d < length; ++d) greatest += (extents[d] - 1) * strides[d];
    return size() > 0 ? greatest + 1 : 0;
  }

  // An offset is the sum of two parts: the start of a row, and the last index's place in that row.
  struct place {
    std::int64_t row_start, in_row;
  };

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION place place_of(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank && (!std::is_floating_point_v<Indices> && ...),
                  "floatomic: give one integer index for each dimension of the scatter target");
    constexpr int last = length - 1;
    const std::int64_t at[length + sizeof...(Indices)] = {static_cast<std::int64_t>(indices)...};
#if defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
    for (int d = 0; d < length; ++d) {
      if (at[d] < first_indices[d] || at[d] >= first_indices[d] + extents[d])
        Kokkos::abort("floatomic: scatter index out of bounds");
    }
#endif
    const std::int64_t before_row = first_indices[last] * strides[last];
    return {offset_of_zeros + before_row + steps_to(at, dimensions<last>{}),
            at[last] * strides[last] - before_row};
  }

  KOKKOS_FORCEINLINE_FUNCTION void find_offset_of_zeros() {
    offset_of_zeros = -steps_to(first_indices, dimensions<length>{});
  }

  // The same cells, with indices that start at 0.
  KOKKOS_FORCEINLINE_FUNCTION shape from_zero() const { return from_zero(dimensions<length>{}); }

  // The same indices with no gaps.
  KOKKOS_FORCEINLINE_FUNCTION shape packed(packing order) const {
    shape result = *this;
    result.set_packed_strides(order, dimensions<length>{});
    result.find_offset_of_zeros();
    return result;
  }

  KOKKOS_FUNCTION bool is_indexed_like(const shape& other) const {
    bool is_alike = true;
    for (int d = 0; d < length; ++d) {
      is_alike &= extents[d] == other.extents[d] && strides[d] == other.strides[d] &&
                  first_indices[d] == other.first_indices[d];
    }
    return is_alike;
  }

  bool covers(const shape& other) const {
    bool is_wide_enough = true;
    for (int d = 0; d < length; ++d) is_wide_enough &= extents[d] >= other.extents[d];
    return is_wide_enough;
  }

  bool has_extents_of(const shape& other) const { return covers(other) && other.covers(*this); }

  // The packing whose neighbours are also neighbours here.
  packing nearest_packing() const {
    return strides[0] < strides[length - 1] ? packing::column_major : packing::row_major;
  }

 private:
  template <int... D>
  KOKKOS_FORCEINLINE_FUNCTION shape from_zero(std::integer_sequence<int, D...>) const {
    return {{extents[D]...}, {strides[D]...}};
  }

  template <int... D>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t steps_to([[maybe_unused]] const std::int64_t* indices,
                                                    std::integer_sequence<int, D...>) const {
    return (std::int64_t{0} + ... + (indices[D] * strides[D]));
  }

  template <int... D>
  KOKKOS_FORCEINLINE_FUNCTION void set_packed_strides(packing order,
                                                      std::integer_sequence<int, D...>) {
    std::int64_t spacing = 1;
    if (order == packing::row_major) {
      ((strides[length - 1 - D] = spacing, spacing *= extents[length - 1 - D]), ...);
    } else {
      ((strides[D] = spacing, spacing *= extents[D]), ...);
    }
  }
};

// Finds the cells of an array by their position, which is their offset in a packed source. It keeps
// the rank out of its type, so that a file compiles the loops over cells once for all ranks.
class cell_positions {
 public:
  static constexpr std::int64_t outside = -1;

  template <int Rank>
  __attribute__((noinline)) cell_positions(const shape<Rank>& source, packing order,
                                           const shape<Rank>& array)
      : last_(array.length - 1) {
    std::int64_t packed_stride = 1;
    bool is_packed = true;
    for (int step = 0; step <= last_; ++step) {
      const int d = order == packing::row_major ? last_ - step : step;
      const dimension one = steps_[step] = {source.extents[d], array.extents[d], array.strides[d]};
      // Spare room in the slowest dimension moves no cell.
      is_packed &= (step == last_ || one.extent <= one.limit) &&
                   (one.extent == 1 || one.stride == packed_stride);
      own_offsets_ = is_packed ? packed_stride * one.limit : 0;
      packed_stride *= one.extent;
    }
  }

  KOKKOS_FUNCTION bool is_own_offset(std::int64_t position) const {
    return position < own_offsets_;
  }

  KOKKOS_FUNCTION std::int64_t offset_of(std::int64_t position) const {
    if (is_own_offset(position)) return position;
    std::int64_t offset = 0;
    for (int step = 0;; ++step) {
      const dimension one = steps_[step];
      const std::int64_t rest = step < last_ ? position / one.extent : 0;
      const std::int64_t index = position - rest * one.extent;
      if (index >= one.limit) return outside;
      offset += index * one.stride;
      if (step == last_) return offset;
      position = rest;
    }
  }

 private:
  struct dimension {
    std::int64_t extent, limit, stride;  // The last two are the array's.
  };

  dimension steps_[8] = {};  // The fastest comes first.
  int last_;
  std::int64_t own_offsets_ = 0;
};

}  // namespace floatomic::detail
