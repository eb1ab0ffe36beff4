// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/view/thread_accessor.hpp>
#include <floatomic/kokkos/scatter/view/view_in_place.hpp>

#include <cstddef>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>

// The inside of a ScatterView with ScatterDuplicated: nothing reaches the user's View before
// `contribute`.
//
// It owns one array of the View's shape. On a GPU all threads update that atomically. On the host
// each thread has a private copy, and the array is not even written until `subview` or `resize`
// needs it.
// Invariant: the array and the copies together hold all that was given since the last reset.
namespace floatomic::detail {

// Lets a View own an object of the host, and count its references as it does for any memory.
template <class T>
struct host_owner {
  T* object = nullptr;

  host_owner() = default;
  host_owner(const host_owner&) = delete;
  void operator=(const host_owner&) = delete;
  KOKKOS_FUNCTION ~host_owner() {
#if defined(FLOATOMIC_PASS_HOST)
    delete object;
#endif
  }
};

template <class Op, class DataType>
struct duplicates : whole_copies<Op, DataType, policy<>> {
  using whole_copies<Op, DataType, policy<>>::whole_copies;
  bool is_array_written = false;  // Until then it counts as blank.
};

template <class Op, class View>
class view_duplicated {
  using space_type = typename View::execution_space;
  using T = typename View::value_type;
  using data_type = typename View::data_type;
  using array = cell_array<data_type>;
  using partial = partial_result<Op, T, policy<>>;
  using copies_type = duplicates<Op, typename with_dynamic_extents<data_type>::type>;
  static constexpr bool on_host = runs_on_host<space_type>;
  static constexpr packing order = std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>
                                       ? packing::column_major
                                       : packing::row_major;

 public:
  view_duplicated() = default;

  template <class Other>
  KOKKOS_FUNCTION view_duplicated(const view_duplicated<Op, Other>& other)
      : view_(other.view_), owner_(other.owner_), copies_(other.copies_) {
#if defined(FLOATOMIC_PASS_HOST)
    if constexpr (pages_by_row<data_type> != pages_by_row<typename Other::data_type>) {
      if (copies_ != nullptr) copies_->expect_both_kinds_of_mark();
    }
#endif
  }

  static view_duplicated over(const space_type& space, const View& view) {
    return over(space, view, std::make_index_sequence<View::rank_dynamic>{});
  }

  template <class Properties, class... Extents>
  static view_duplicated allocated(const Properties& properties, Extents... extents) {
    // Only a View can read the label out of allocation properties.
    const Kokkos::View<char*, typename View::device_type> named(properties, 0);
    const space_type space;
    view_duplicated made(space, packed(named.label(), extents...));
    space.fence();  // The properties may name another instance.
    return made;
  }

  // Copies are private, and the shared array is not, whatever the Contribution says.
  template <class Contribution>
  KOKKOS_FORCEINLINE_FUNCTION auto access() const {
    if constexpr (on_host) {
      return thread_accessor<Op, data_type, order, space_type>(copies_);
    } else {
      return view_accessor<Op, View, device_scope>(view_);
    }
  }

  KOKKOS_FUNCTION const View& view() const { return view_; }

  View subview() const {
    if constexpr (on_host) {
      if (copies_ != nullptr) write_array(space_type());
    }
    return view_;
  }

  void contribute_into(const space_type& space, const array& destination) const {
    if (!view_.is_allocated()) return;
    const array own = cells(), target = detail::part_for(own.shape, destination);
    bool holds_updates = true;
    if constexpr (on_host) {
      space.fence();
      if (target.data == own.data) write_array(space);
      holds_updates = copies_->is_array_written;
    }
    if (holds_updates && target.data != own.data)
      detail::combine_cells<Op>(space, target, own, partial::blank());
    if constexpr (on_host) copies_->finish(space, {target.data, target.shape});
  }

  void reset(const space_type& space, bool keeps_view) const {
    if (!view_.is_allocated()) return;
    if constexpr (on_host) {
      space.fence();
      copies_->clear(space);
      copies_->is_array_written &= keeps_view;
    } else {
      if (!keeps_view) detail::fill_cells(space, cells(), partial::blank());
    }
  }

  template <class Size>
  void resize(const Size& size) {
    view_duplicated resized = *this;
    resized.realloc(size);
    if (view_.is_allocated()) {
      const space_type space;
      const array from = cells(), to = array::template of<space_type>(resized.subview());
      Kokkos::fence();
      // The total stays the same for any copy of this ScatterView that still has the old size.
      contribute_into(space, from);
      reset(space, true);
      detail::combine_cells<Op>(space, detail::clipped(to, from.shape),
                                detail::clipped(from, to.shape), partial::blank());
      space.fence();
    }
    *this = resized;
  }

  // The new cells are blank whatever the properties say, as on the host that costs nothing.
  template <class Size>
  void realloc(const Size& size) {
    *this = std::apply([&](auto... extents) { return allocated(view_.label(), extents...); },
                       size.second);
  }

 private:
  template <class, class>
  friend class view_duplicated;

  // By extents, as the layout of a subview may have gaps.
  template <std::size_t... Dimension>
  static view_duplicated over(const space_type& space, const View& view,
                              std::index_sequence<Dimension...> /*dynamic*/) {
    return view_duplicated(space, packed("duplicated_" + view.label(), view.extent(Dimension)...));
  }

  template <class... Extents>
  static View packed(const std::string& label, Extents... extents) {
    using packed_view =
        std::conditional_t<std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>,
                           Kokkos::View<data_type, Kokkos::LayoutRight, typename View::device_type>,
                           View>;
    return packed_view(Kokkos::view_alloc(Kokkos::WithoutInitializing, label),
                       static_cast<std::size_t>(extents)...);
  }

  view_duplicated(const space_type& space, const View& own) : view_(own) {
    if constexpr (on_host) {
      owner_ = decltype(owner_)("floatomic::scatter::copies");
      copies_ = owner_().object =
          new copies_type(space, cells().shape, order, pages_by_row<data_type>,
                          std::numeric_limits<std::size_t>::max());
    }
    reset(space, false);
  }

  void write_array(const space_type& space) const {
    if (copies_->is_array_written) return;
    detail::fill_cells(space, cells(), partial::blank());
    space.fence();
    copies_->is_array_written = true;
  }

  array cells() const { return array::template of<space_type>(view_); }

  View view_;
  Kokkos::View<host_owner<copies_type>, Kokkos::HostSpace> owner_;
  copies_type* copies_ = nullptr;
};

}  // namespace floatomic::detail
