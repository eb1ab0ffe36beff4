// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_ScatterView.hpp>
#include <floatomic/detail/update/rows.hpp>
#include <floatomic/kokkos/detail/accessor.hpp>
#include <floatomic/kokkos/detail/view_cell.hpp>
#include <floatomic/kokkos/scatter/whole_arrays.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>

// The inside of a ScatterView with ScatterNonDuplicated: kernels update the View itself.
namespace floatomic::detail {

// Indexes the View, so that the compiler knows its layout.
template <class Op, class View, class Scope>
struct view_cells {
  using T = typename View::value_type;
  using policy_type = policy_for<View, policy<Scope>>;
  using settings = settings_of<policy_type>;
  static constexpr int rank = data_type_parts<typename View::data_type>::rank;
  static constexpr std::size_t fixed_columns =
      data_type_parts<typename View::data_type>::fixed_last_extent;
  static constexpr int row_width = runs_on_host<typename View::execution_space>
                                       ? 1
                                       : row_width_of<Op, settings, T, rank, fixed_columns>;

  using cell = view_cell<T, policy_type>;

  const View* view;

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION cell operator()(Indices... indices) const {
    return cell::of(*view, indices...);
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void add_row(T* first, const pack<T, Count>& values) const {
    constexpr bool is_row_major = std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>;
    const auto stride = static_cast<std::int64_t>(is_row_major ? 1 : view->stride(rank - 1));
    detail::add_row<settings>(first, stride, values);
  }
};

template <class Op, class View, class Scope>
struct view_accessor : indexer<Op, view_cells<Op, View, Scope>> {
  // As in Kokkos, the ScatterView must outlive this.
  KOKKOS_FUNCTION explicit view_accessor(const View& view)
      : indexer<Op, view_cells<Op, View, Scope>>(view_cells<Op, View, Scope>{&view}) {}
};

template <class Op, class View>
class view_in_place {
  using space_type = typename View::execution_space;
  using T = typename View::value_type;
  using array = cell_array<typename View::data_type>;

 public:
  view_in_place() = default;

  template <class Other>
  KOKKOS_FUNCTION view_in_place(const view_in_place<Op, Other>& other) : view_(other.view()) {}

  static view_in_place over(const space_type& /*space*/, const View& view) {
    view_in_place made;
    made.view_ = view;
    return made;
  }

  template <class Properties, class... Extents>
  static view_in_place allocated(const Properties& properties, Extents... extents) {
    return over(space_type(), View(properties, static_cast<std::size_t>(extents)...));
  }

  template <class Contribution>
  KOKKOS_FORCEINLINE_FUNCTION auto access() const {
    constexpr bool is_plain = std::is_same_v<Contribution, Kokkos::Experimental::ScatterNonAtomic>;
    return view_accessor<Op, View, std::conditional_t<is_plain, thread_scope, device_scope>>(view_);
  }

  KOKKOS_FUNCTION const View& view() const { return view_; }
  View subview() const { return view_; }

  void contribute_into(const space_type& space, const array& destination) const {
    if (destination.data == view_.data()) return;
    detail::combine_cells<Op>(space, detail::part_for(cells().shape, destination), cells(),
                              detail::reduction_start<Op, T>());
  }

  void reset(const space_type& space, bool keeps_view) const {
    if (!keeps_view) detail::fill_cells(space, cells(), detail::reduction_start<Op, T>());
  }

  template <class Size>
  void resize(const Size& size) {
    std::apply([](auto&&... arguments) { Kokkos::resize(arguments...); }, around_view(size));
  }

  template <class Size>
  void realloc(const Size& size) {
    std::apply([](auto&&... arguments) { Kokkos::realloc(arguments...); }, around_view(size));
  }

 private:
  array cells() const { return array::template of<space_type>(view_); }

  // Kokkos takes the properties before the View, and the extents after it.
  template <class Size>
  auto around_view(const Size& size) {
    return std::tuple_cat(size.first, std::tie(view_), size.second);
  }

  View view_;
};

}  // namespace floatomic::detail
