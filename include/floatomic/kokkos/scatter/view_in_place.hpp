// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_ScatterView.hpp>
#include <floatomic/kokkos/detail/element.hpp>
#include <floatomic/kokkos/scatter/whole_arrays.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>

// The inside of a ScatterView with ScatterNonDuplicated: kernels update the View itself.
namespace floatomic::detail {

// Indexes the View, so that the compiler knows its layout.
template <class Op, class View, class Scope>
class view_accessor {
  using T = typename View::value_type;

  struct cell {
    using value_type = T;
    T* address;

    template <class By>
    KOKKOS_FORCEINLINE_FUNCTION void contribute([[maybe_unused]] const T& x) const {
      if constexpr (can_update_internally<By, T, settings<Scope>>) {
        detail::update<By, false, settings<Scope>>(address, x);
      }
    }
  };

 public:
  // As in Kokkos, the ScatterView must outlive this.
  KOKKOS_FUNCTION explicit view_accessor(const View& view) : view_(&view) {}

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION element<cell, Op> operator()(Indices... indices) const {
    return element<cell, Op>(cell{&(*view_)(indices...)});
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION element<cell, Op> operator[](Index index) const {
    return (*this)(index);
  }

 private:
  const View* view_;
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
