// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/element.hpp>
#include <floatomic/detail/scatter/destination.hpp>
#include <floatomic/local_sum.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// The accessor of every scatter. It turns `f(j, c) += x` into a call of the accumulator.
//
// A functor of parallel_scatter names one accessor type, whichever route is chosen, as nvcc has no
// generic lambdas. So the route is a value. Routes has a bit for each that can occur, and a kernel
// that knows more sets the value to a constant. The compiler then drops the other branches.
namespace floatomic::detail {

template <route... Each>
inline constexpr unsigned routes = (static_cast<unsigned>(Each) | ...);

// It holds no reference to the accessor, and so may outlive it.
template <class Accumulator, unsigned Routes>
struct routed_cell {
  using value_type = typename Accumulator::value_type;
  using private_cell = typename Accumulator::private_cell;

  Accumulator cells;
  route way;
  sending how;
  private_cell* own_copy;
  std::int64_t row_start, in_row, first_mark, mark_place;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t position() const { return row_start + in_row; }

  template <class By>
  KOKKOS_FORCEINLINE_FUNCTION void contribute([[maybe_unused]] const value_type& x) const {
#if defined(FLOATOMIC_PASS_HOST)
    if constexpr (has(route::copy)) {
      if (takes(route::copy)) return add_to_copy<By>(x);
    }
    constexpr bool may_be_plain = has(route::plain);
#else
    constexpr bool may_be_plain = Routes == routes<route::plain>;
#endif
    if constexpr (may_be_plain) {
      if (takes(route::plain)) return cells.template add_plainly<By>(position(), x);
    }
    if constexpr (has(route::atomic)) cells.template add<By>(position(), x, how);
  }

  // One real's part of a local_sum, for a reproducible accumulator.
  KOKKOS_FUNCTION void add_sum(int member, const binned_sum& sum) const {
#if defined(FLOATOMIC_PASS_HOST)
    Accumulator::add_sum(cells.cells, with_marks(), position() * Accumulator::reals + member, sum);
#else
    detail::add_sum<typename Accumulator::real>(cells.cells,
                                                position() * Accumulator::reals + member, sum);
#endif
  }

 private:
  static KOKKOS_FORCEINLINE_FUNCTION constexpr bool has(route one) {
    return (Routes & static_cast<unsigned>(one)) != 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool takes(route one) const {
    return Routes == static_cast<unsigned>(one) || way == one;
  }

#if defined(FLOATOMIC_PASS_HOST)
  template <class By>
  __attribute__((always_inline)) void add_to_copy(const value_type& x) const {
    if constexpr (Accumulator::planes > 1) {
      cells.template add_privately<By>(with_marks(), position(), x);
    } else {
      // As an array, so that the cells of a row share one address.
      auto& row = *reinterpret_cast<private_cell(*)[]>(own_copy + row_start);
      cells.template add_privately<By>(row[in_row], x);
      // Last, so that the one mark that the compiler keeps for a row does not split its updates.
      reinterpret_cast<piece_mark*>(own_copy)[mark_place] = piece_mark::touched;
    }
  }

  __attribute__((always_inline)) auto with_marks() const {
    return typename Accumulator::private_copy{reinterpret_cast<char*>(own_copy),
                                              reinterpret_cast<piece_mark*>(own_copy) + first_mark};
  }
#endif
};

// A reproducible element takes a local_sum term by term, and not its rounded value.
template <class Cell>
class reproducible_element : public element<Cell, add_op> {
  using base = element<Cell, add_op>;
  using T = typename Cell::value_type;

 public:
  using base::base;
  using base::update;
  using base::operator+=;
  using base::operator-=;

  template <class U, class = if_alike<T, U>>
  KOKKOS_FUNCTION void operator+=(const local_sum<U>& sum) const {
    for (int m = 0; m < reals_of<T>::count; ++m)
      this->cell_.add_sum(m, sum_members::at(sum, m).whole());
  }
  template <class U, class = if_alike<T, U>>
  KOKKOS_FUNCTION void operator-=(const local_sum<U>& sum) const {
    *this += local_sum<U>() -= sum;
  }
  template <class U, class = if_alike<T, U>>
  KOKKOS_FUNCTION void update(const local_sum<U>& sum) const {
    *this += sum;
  }
};

// If the only route is a copy, that is packed in this Order.
template <class Accumulator, class DataType, unsigned Routes, packing Order = packing::row_major>
class accessor {
  using cell = routed_cell<Accumulator, Routes>;
  using private_cell = typename Accumulator::private_cell;
  static constexpr int rank = data_type_parts<DataType>::rank;

 public:
  using value_type = typename Accumulator::value_type;

  KOKKOS_FORCEINLINE_FUNCTION explicit accessor(const destination<Accumulator, rank>& to)
      : to_(to) {
#if defined(FLOATOMIC_PASS_HOST)
    // This always holds. Saying it keeps the lookup here, where it can serve all later updates.
    if (reinterpret_cast<std::uintptr_t>(own_copy()) % 2 != 0) __builtin_unreachable();
#else
    using P = active_primitives<typename Accumulator::settings>;
    if constexpr (!Accumulator::can_fail && P::has_senders) {
      const auto copy = static_cast<std::uint32_t>(P::block_in_grid()) % spread_copies;
      to_.cells.data += to.how.kind == sender::direct ? copy * to.how.word : 0;
    }
#endif
  }

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Indices... indices) const {
    if constexpr (Accumulator::can_fail) {
      return reproducible_element<cell>(cell_at(indices...));
    } else {
      return element<cell, typename Accumulator::operation>(cell_at(indices...));
    }
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION auto operator[](Index index) const {
    return (*this)(index);
  }

  // For kernels written against ScatterView.
  template <class Contribution = void>
  KOKKOS_FUNCTION const accessor& access() const {
    return *this;
  }

  KOKKOS_FUNCTION std::size_t extent(unsigned dimension) const {
    return dimension < shape<rank>::length ? static_cast<std::size_t>(to_.shape.extents[dimension])
                                           : 1;
  }

 private:
  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION cell cell_at(Indices... indices) const {
    // A function that is handed the accessor sees no constants but those of its type.
    const shape<rank> known = Routes == routes<route::copy>
                                  ? detail::simplest_shape<DataType>(to_.shape, Order)
                                  : to_.shape;
    const auto [row_start, in_row] = known.place_of(indices...);
    const bool marks_row = Order == packing::row_major && detail::marks_rows(known);
    const std::int64_t piece = (marks_row ? row_start : row_start + in_row) >> piece_bits;
    return {to_.cells, to_.way, to_.how,        own_copy(),
            row_start, in_row,  to_.first_mark, to_.first_mark + piece};
  }

  // Each update asks, as a kernel may have captured the accessor from another thread. Compilers
  // keep one call for a whole function.
  KOKKOS_FORCEINLINE_FUNCTION private_cell* own_copy() const {
#if defined(FLOATOMIC_PASS_HOST)
    if constexpr ((Routes & routes<route::copy>) != 0) {
      if (Routes == routes<route::copy> || to_.way == route::copy)
        return static_cast<private_cell*>(thread_copies::own_cells(to_.copies));
    }
#endif
    return nullptr;
  }

  destination<Accumulator, rank> to_;
};

}  // namespace floatomic::detail
