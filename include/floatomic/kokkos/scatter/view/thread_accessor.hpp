// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/accessor.hpp>
#include <floatomic/kokkos/scatter/host/whole_copies.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// What `access()` gives on a duplicated ScatterView of the host: the calling thread's own copy.
namespace floatomic::detail {

// ScatterViews convert between fixed and dynamic extents, and then share their copies.
template <class DataType>
struct with_dynamic_extents {
  using type = DataType;
};
template <class Inner, std::size_t Extent>
struct with_dynamic_extents<Inner[Extent]> {
  using type = typename with_dynamic_extents<Inner>::type*;
};

template <class Op, class DataType, packing Order>
struct thread_cells {
  using T = typename cell_array<DataType>::value_type;
  using shape_type = detail::shape<cell_array<DataType>::rank>;
  using copy_type = marked_copy<Op, T, policy<>>;

  struct cell {
    using value_type = T;
    copy_type copy;
    std::int64_t row_start, in_row;

    template <class By>
    KOKKOS_FORCEINLINE_FUNCTION void contribute([[maybe_unused]] const T& x) const {
#if defined(FLOATOMIC_PASS_HOST)
      if constexpr (can_update<By, T, settings<thread_scope>, false>)
        copy.template contribute<By>(row_start, in_row, x);
#endif
    }
  };

  copy_type copy;
  const shape_type* layout;

  KOKKOS_FORCEINLINE_FUNCTION shape_type shape() const {
    return detail::simplest_shape<DataType>(*layout, Order);
  }

  KOKKOS_FORCEINLINE_FUNCTION cell at(typename shape_type::place place) const {
    if constexpr (Order == packing::row_major && pages_by_row<DataType>) {
      return {copy, place.row_start, place.in_row};
    } else {
      return {copy, place.row_start + place.in_row, 0};
    }
  }
};

template <class Op, class DataType, packing Order, class Space>
class thread_accessor : public scatter_accessor<Op, thread_cells<Op, DataType, Order>> {
  using cells = thread_cells<Op, DataType, Order>;
  using copies_type = whole_copies<Op, typename with_dynamic_extents<DataType>::type, policy<>>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit thread_accessor(copies_type* copies)
      : scatter_accessor<Op, cells>(borrow(copies)), copies_(copies) {}

  // A copy serves the thread that makes it.
  KOKKOS_FORCEINLINE_FUNCTION thread_accessor(const thread_accessor& other)
      : thread_accessor(other.copies_) {
#if defined(FLOATOMIC_PASS_HOST)
    if (copies_ != nullptr && copies_->threads() > 1 && detail::is_outside_kernels<Space>()) {
      Kokkos::abort(
          "floatomic: an accessor of a duplicated ScatterView serves one thread, so a kernel "
          "cannot capture it; capture the ScatterView, and call access() inside");
    }
#endif
  }

  thread_accessor(thread_accessor&&) noexcept = default;
  void operator=(const thread_accessor&) = delete;

 private:
  static KOKKOS_FORCEINLINE_FUNCTION cells borrow([[maybe_unused]] copies_type* copies) {
#if defined(FLOATOMIC_PASS_HOST)
    // Kernels ask for access to ScatterViews that are not allocated, and then leave them alone.
    if (__builtin_expect(copies != nullptr, 1)) return {copies->lend_or_stop(), &copies->shape()};
#endif
    return {};
  }

  copies_type* copies_;
};

}  // namespace floatomic::detail
