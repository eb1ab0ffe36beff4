// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/cost_model.hpp>
#include <floatomic/kokkos/scatter/lent_cells.hpp>
#include <floatomic/kokkos/scatter/view_in_place.hpp>

#include <cstddef>
#include <limits>
#include <string>
#include <type_traits>

// The inside of a ScatterView with ScatterDuplicated: nothing reaches the user's View before
// `contribute`.
//
// It owns one array of the View's shape. On a GPU all threads update that atomically. On the host
// each thread has a private copy, and the array only takes what has no private cell to go to.
// Invariant: the array and the copies together hold all that was given since the last reset.
namespace floatomic::detail {

// The updates of one host thread. A copy of it may reach another thread, so it starts with no
// private cells, and finds those of the thread that uses it at each update.
template <class Op, class DataType, packing Order>
class thread_accessor : public scatter_accessor<Op, lent_cells<Op, DataType, policy<>, true>> {
  using cells = lent_cells<Op, DataType, policy<>, true>;
  using base = scatter_accessor<Op, cells>;
  using copies_type = typename cells::copies_type;

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit thread_accessor(copies_type* copies)
      : base(borrow(copies, true)), copies_(copies) {}
  KOKKOS_FUNCTION thread_accessor(const thread_accessor& other)
      : base(borrow(other.copies_, false)), copies_(other.copies_) {}
  thread_accessor(thread_accessor&&) noexcept = default;
  void operator=(const thread_accessor&) = delete;

 private:
  // The constants let the compiler drop the other routes and a multiplication.
  static KOKKOS_FORCEINLINE_FUNCTION cells borrow([[maybe_unused]] copies_type* copies,
                                                  [[maybe_unused]] bool is_for_this_thread) {
    cells lent{};
#if defined(FLOATOMIC_PASS_HOST)
    lent = cells::from(*copies, is_for_this_thread ? copies->lend() : copies->lend_nothing());
#endif
    lent.has_rows = Order == packing::row_major && pages_by_row<DataType>;
    lent.layout.strides[Order == packing::row_major ? lent.layout.length - 1 : 0] = 1;
    lent.layout.offset_of_zeros = 0;
    for (std::int64_t& first : lent.layout.first_indices) first = 0;
    return lent;
  }

  copies_type* copies_;
};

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

template <class Op, class View>
class view_duplicated {
  using space_type = typename View::execution_space;
  using T = typename View::value_type;
  using data_type = typename View::data_type;
  using array = cell_array<data_type>;
  using partial = partial_result<Op, T, policy<>>;
  using copies_type = host_copies<Op, data_type, policy<>>;
  static constexpr bool on_host = runs_on_host<space_type>;
  static constexpr packing order = std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>
                                       ? packing::column_major
                                       : packing::row_major;

 public:
  view_duplicated() = default;

  template <class Other>
  KOKKOS_FUNCTION view_duplicated(const view_duplicated<Op, Other>& other)
      : view_(other.view_), owner_(other.owner_), copies_(other.copies_) {}

  static view_duplicated over(const space_type& space, const View& view) {
    return view_duplicated(space, View(uninitialized("duplicated_" + view.label()), view.layout()));
  }

  template <class Properties, class... Extents>
  static view_duplicated allocated(const Properties& properties, Extents... extents) {
    // Only a View can read the label out of allocation properties.
    const Kokkos::View<char*, typename View::device_type> named(properties, 0);
    const space_type space;
    view_duplicated made(space,
                         View(uninitialized(named.label()), static_cast<std::size_t>(extents)...));
    space.fence();  // The properties may name another instance.
    return made;
  }

  // Copies are private, and the shared array is not, whatever the Contribution says.
  template <class Contribution>
  KOKKOS_FORCEINLINE_FUNCTION auto access() const {
    if constexpr (on_host) {
      return thread_accessor<Op, data_type, order>(copies_);
    } else {
      return view_accessor<Op, View, device_scope>(view_);
    }
  }

  KOKKOS_FUNCTION const View& view() const { return view_; }

  View subview() const {
    if constexpr (on_host) {
      if (copies_ != nullptr) copies_->prepare_shared();
    }
    return view_;
  }

  void contribute_into(const space_type& space, const array& destination) const {
    if (!view_.is_allocated()) return;
    const array own = cells(), target = detail::part_for(own.shape, destination);
    bool holds_updates = true;
    if constexpr (on_host) {
      space.fence();
      if (target.data == own.data) copies_->prepare_shared();
      holds_updates = copies_->is_shared_ready();
    }
    if (holds_updates && target.data != own.data)
      detail::combine_cells<Op>(space, target, own, partial::blank());
    if constexpr (on_host) copies_->finish(space, target);
  }

  void reset(const space_type& space, bool keeps_view) const {
    if (!view_.is_allocated()) return;
    if constexpr (on_host) {
      space.fence();
      copies_->begin();
      if (!keeps_view) copies_->forget_shared();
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

  static auto uninitialized(const std::string& label) {
    return Kokkos::view_alloc(Kokkos::WithoutInitializing, label);
  }

  view_duplicated(const space_type& space, const View& own) : view_(own) {
    if constexpr (on_host) {
      const bool is_whole = detail::prefers_whole_copies(view_.size() * sizeof(T),
                                                         detail::count_threads(space).expected);
      owner_ = decltype(owner_)("floatomic::scatter::copies");
      copies_ = owner_().object =
          new copies_type(space, cells(), copies_type::contents::undefined,
                          {is_whole, order, 0, std::numeric_limits<std::size_t>::max()});
    }
    reset(space, false);
  }

  array cells() const { return array::template of<space_type>(view_); }

  View view_;
  Kokkos::View<host_owner<copies_type>, Kokkos::HostSpace> owner_;
  copies_type* copies_ = nullptr;
};

}  // namespace floatomic::detail
