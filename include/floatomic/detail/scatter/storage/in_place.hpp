// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_ScatterView.hpp>
#include <floatomic/detail/kokkos/allocation.hpp>
#include <floatomic/detail/scatter/accessor.hpp>
#include <floatomic/detail/scatter/launch/search.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>

// The storage of a ScatterView with ScatterNonDuplicated: kernels update the View itself.
namespace floatomic::detail {

template <class Op, class View>
class in_place {
  using space_type = typename View::execution_space;
  using T = typename View::value_type;
  using array = array_for<typename View::data_type>;
  using accumulator = accumulator_for<Op, T>;

 public:
  in_place() = default;

  template <class Other>
  KOKKOS_FUNCTION in_place(const in_place<Op, Other>& other) : view_(other.view_), to_(other.to_) {}

  static in_place over(const space_type& /*space*/, const View& view) {
    in_place made;
    made.view_ = view;
    made.point_to_view();
    return made;
  }

  template <class Properties, class... Extents>
  static in_place allocated(const Properties& properties, Extents... extents) {
    in_place made;
    made.view_ = View(properties, static_cast<std::size_t>(extents)...);
    made.point_to_view();
    made.start(detail::instance_in<space_type>(properties), {});
    return made;
  }

  template <class Contribution>
  KOKKOS_FORCEINLINE_FUNCTION auto access() const {
    using layout = typename View::array_layout;
    // Our launch may give a LayoutLeft View a row-major copy.
    constexpr bool stays_left = std::is_same_v<layout, Kokkos::LayoutLeft> &&
                                (array::rank == 1 || !decltype(to_)::has_senders);
    constexpr int fastest = stays_left                                    ? 0
                            : std::is_same_v<layout, Kokkos::LayoutRight> ? array::rank - 1
                                                                          : -1;
    constexpr route way = std::is_same_v<Contribution, Kokkos::Experimental::ScatterNonAtomic>
                              ? route::plain
                              : route::atomic;
    return accessor<accumulator, typename View::data_type, routes<way>>(
        to_.known_unit_stride(fastest));
  }

  KOKKOS_FUNCTION bool is_allocated() const { return view_.is_allocated(); }
  View subview() const { return view_; }

  template <class Destination>
  void contribute_into(const space_type& space, const Destination& view) const {
    const array into = detail::cells_for<View>(view);
    if (into.data != view_.data() && view_.data() != nullptr)
      detail::contribute_array<Op>(space, cells(), into);
  }

  void reset(const space_type& space) const {
    if (view_.data() != nullptr)
      detail::fill_cells(space, cells(), detail::reduction_start<Op, T>());
  }

  template <class Kept>
  void reset_except(const space_type& space, const Kept& kept) const {
    if (kept.data() != view_.data()) reset(space);
  }

  template <class Size>
  void resize(const Size& size) {
    const View old = view_;
    std::apply([](auto&&... arguments) { Kokkos::resize(arguments...); }, around_view(size));
    point_to_view();
    if (view_.data() != old.data()) start(detail::instance_for<space_type>(size), old);
  }

  template <class Size>
  void realloc(const Size& size) {
    std::apply([](auto&&... arguments) { Kokkos::realloc(arguments...); }, around_view(size));
    point_to_view();
    start(detail::instance_for<space_type>(size), {});
  }

 private:
  template <class, class>
  friend class in_place;

  array cells() const { return detail::cells_for<View>(view_); }

  void point_to_view() {
    to_ = decltype(to_)(destination<accumulator, array::rank>::in(cells()), true);
  }

  // Kokkos gives new cells zeros, which only a sum can start from. Those of `old` stay.
  void start(const space_type& space, [[maybe_unused]] const View& old) const {
    if constexpr (!std::is_same_v<Op, add_op>) {
      reset(space);
      if (old.data() != nullptr)
        detail::copy_array<Op>(space, detail::cells_for<View>(old), cells());
    }
    space.fence();  // The first kernel may run on any instance.
  }

  // Kokkos takes the properties before the View, and the extents after it.
  template <class Size>
  auto around_view(const Size& size) {
    return std::tuple_cat(size.first, std::tie(view_), size.second);
  }

  View view_;
  findable<accumulator, array::rank, space_type> to_;
};

}  // namespace floatomic::detail
