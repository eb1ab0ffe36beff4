// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/cell_array.hpp>
#include <floatomic/kokkos/detail/space.hpp>
#include <floatomic/kokkos/scatter/host/thread_count.hpp>
#include <floatomic/kokkos/scatter/host/thread_pages.hpp>
#include <floatomic/kokkos/scatter/partial_result.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <new>
#include <type_traits>

// What the two methods of host threads share: the layout of a private copy, and the merge.
//
// An atomic add costs a CPU tens of plain ones, and more where threads meet. So each thread updates
// a copy of its own with plain code, and the copies are merged when the kernel has ended. Both
// methods know which pages a thread has touched, and only those take time. whole_copies.hpp is the
// faster; paged_copies.hpp can keep to a memory bound.
namespace floatomic::detail {

// Whether the updates of a row-major array find their page once for each row. A long row would
// make a long page, so the last extent must be fixed and short, or one of several.
template <class DataType, class Parts = data_type_parts<DataType>>
inline constexpr bool pages_by_row =
    Parts::rank >= 3 ||
    (Parts::rank == 2 && Parts::fixed_last_extent > 0 && Parts::fixed_last_extent <= 64);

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
  shape<Rank> simplest;
  for (int d = 0; d < Rank; ++d) simplest.extents[d] = like.extents[d];
  detail::set_fixed_extents<DataType>(simplest);
  return simplest.packed(order);
}

template <class DataType>
class host_copies {
  using array = cell_array<DataType>;
  using T = typename array::value_type;

 public:
  using shape_type = detail::shape<array::rank>;

  template <class Space>
  host_copies(const Space& space, const shape_type& target, packing order, bool by_row)
      : threads_(detail::count_threads(space).expected),
        order_(order),
        has_rows_(by_row && order == packing::row_major),
        shape_(target.packed(order)),
        geometry_{shape_.size(), has_rows() ? std::max<std::int64_t>(1, last_extent()) : 1} {}

  int threads() const { return threads_; }  // That are expected.
  packing order() const { return order_; }
  const shape_type& shape() const { return shape_; }  // Of a copy.
  const page_geometry& geometry() const { return geometry_; }
  bool has_rows() const { return has_rows_; }

 protected:
  // Combines the copies into an array of the same extents, and gives the number of pages read.
  // `for_each_part(page, use)` calls `use` with the start of each copy of that page, always in the
  // same order, and `read` gives the value of a cell there. A total with the bits of `untouched`
  // leaves the array alone.
  template <class Partial, class Space, class ForEachPart, class Read>
  std::int64_t merge(const Space& space, const array& target, const ForEachPart& for_each_part,
                     Read read, const T& untouched) const {
    const cell_positions<array::rank> positions(target.shape, order_);
    const std::int64_t pages = geometry_.pages(), shares = std::min<std::int64_t>(threads_, pages);
    std::atomic<std::int64_t> parts{0};
    std::atomic<bool> has_run{false};
    const auto merge_share = [&](std::int64_t share) {
      std::int64_t found = 0;
      for (std::int64_t page = pages * share / shares; page < pages * (share + 1) / shares; ++page)
        found += merge_page<Partial>(page, target.data, positions, for_each_part, read, untouched);
      parts += found;
      has_run = true;
    };
    try {
      Kokkos::parallel_for("floatomic::scatter::merge", long_range<Space>(space, 0, shares),
                           [&](std::int64_t share) { merge_share(share); });
      space.fence();
    } catch (const std::bad_alloc&) {
      // Even a launch allocates, and the copies may have taken the last memory.
      for (std::int64_t share = has_run ? shares : 0; share < shares; ++share) merge_share(share);
    }
    return parts;
  }

 private:
  std::int64_t last_extent() const { return shape_.extents[shape_.length - 1]; }

  // A piece of the total stays in the cache while it gathers the copies.
  template <class Partial, class ForEachPart, class Read>
  int merge_page(std::int64_t page, T* target, const cell_positions<array::rank>& positions,
                 const ForEachPart& for_each_part, Read read,
                 [[maybe_unused]] const T untouched) const {
    constexpr std::int64_t piece_cells = page_geometry::cells_in_page + 64;
    using scope =
        std::conditional_t<Partial::S::template has<system_scope>, system_scope, thread_scope>;
    alignas(T) unsigned char bytes[piece_cells * sizeof(T)];
    T* const total = reinterpret_cast<T*>(bytes);
    int parts = 0;
    const std::int64_t page_end = geometry_.begin_of(page + 1);
    for (std::int64_t begin = geometry_.begin_of(page); begin < page_end; begin += piece_cells) {
      const std::int64_t count = std::min(piece_cells, page_end - begin);
      parts = 0;
      for_each_part(page, [&](const T* page_start) {
        const T* const part = page_start + (begin - page * page_geometry::cells_in_page);
        if (parts++ == 0) {
          for (std::int64_t i = 0; i < count; ++i) new (total + i) T(read(part[i]));
        } else {
          for (std::int64_t i = 0; i < count; ++i) Partial::merge(total[i], read(part[i]));
        }
      });
      if (parts == 0) break;
      positions.for_each(begin, begin + count, [&](std::int64_t position, std::int64_t offset) {
        const T& x = total[position - begin];
        if constexpr (Partial::has_blank_bits) {
          if (detail::have_same_bits(x, untouched)) return;
        }
        Partial::template flush<scope>(target + offset, x);
      });
    }
    return parts;
  }

  int threads_;
  packing order_;
  bool has_rows_;
  shape_type shape_;
  page_geometry geometry_;
};

}  // namespace floatomic::detail
