// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/storage/in_place.hpp>
#include <floatomic/detail/scatter/storage/private_cells.hpp>

#include <string>
#include <type_traits>

// The storage of a ScatterView with ScatterDuplicated: nothing reaches the user's View before
// `contribute`.
//
// Beside its private cells it owns an array of the View's shape, which is not even written until
// `subview` or `resize` needs it.
// Invariant: the two together hold all that was given since the last reset.
namespace floatomic::detail {

// A ScatterView's private cells, and what else its copies share on the host.
template <class Accumulator, int Rank, class Extra>
struct shared_cells : private_cells<Accumulator, Rank>, Extra {
  template <class Space>
  shared_cells(const Space& space, const std::string& label, const shape<Rank>& extents,
               packing order)
      : private_cells<Accumulator, Rank>(
            space, label, extents, order,
            runs_on_host<Space> ? detail::count_threads(space).expected : 0) {}
};

// Whatever the Contribution says, a host thread's copy is private, and a GPU's one array is not.
template <class View, class Accumulator, int Rank>
KOKKOS_FORCEINLINE_FUNCTION auto access_privately(const destination<Accumulator, Rank>& to) {
  constexpr bool on_host = runs_on_host<typename View::execution_space>;
  using data_type = typename View::data_type;
  return accessor<Accumulator, data_type, routes<on_host ? route::copy : route::atomic>, !on_host>(
      to.template known_packed<data_type>(packing_of<View>));
}

struct own_array_state {
  // Until then it counts as blank. From then on a user may hold it, and it is kept up to date.
  bool is_array_written = false;
};

template <class Op, class View>
class duplicated {
  using space_type = typename View::execution_space;
  using T = typename View::value_type;
  using array = array_for<typename View::data_type>;
  using accumulator = accumulator_for<Op, T>;

 public:
  duplicated() = default;

  template <class Other>
  KOKKOS_FUNCTION duplicated(const duplicated<Op, Other>& other)
      : view_(other.view_), cells_(other.cells_), to_(other.to_) {}

  static duplicated over(const space_type& space, const View& view) {
    return {space, "duplicated_" + view.label(), detail::cells_for<View>(view).shape};
  }

  template <class Properties, class... Extents>
  static duplicated allocated(const Properties& properties, Extents... extents) {
    return {detail::instance_in<space_type>(properties), detail::label_in<View>(properties),
            detail::shape_like<View>(extents...)};
  }

  template <class Contribution>
  KOKKOS_FORCEINLINE_FUNCTION auto access() const {
    return detail::access_privately<View>(to_);
  }

  KOKKOS_FUNCTION bool is_allocated() const { return view_.is_allocated(); }

  View subview() const {
    if (cells_.exists()) write_array(space_type());
    return view_;
  }

  template <class Destination>
  void contribute_into(const space_type& space, const Destination& view) const {
    if (!cells_.exists()) return;
    const array into = detail::cells_for<View>(view);
    detail::check_finish(space, *cells_, into);
    if (into.data == view_.data()) {
      write_array(space);
    } else if (cells_->is_array_written) {
      detail::contribute_array<Op>(space, own_array(), into);
    }
    detail::finish(space, *cells_, into);
  }

  void reset(const space_type& space) const { clear(space, false); }

  template <class Kept>
  void reset_except(const space_type& space, const Kept& kept) const {
    clear(space, kept.data() == view_.data());
  }

  // As with a View, the same extents keep the same cells, and so its copies go on sharing them.
  template <class Size>
  void resize(const Size& size) {
    if (has_extents_of(size)) return;
    duplicated resized = *this;
    resized.realloc(size);
    if (cells_.exists()) {
      const auto space = detail::instance_for<space_type>(size);
      Kokkos::fence();
      // The total stays the same for any copy of this ScatterView that still has the old size.
      contribute_into(space, view_);
      clear(space, true);
      resized.write_array(space);
      detail::copy_array<Op>(space, own_array(), resized.own_array());
      space.fence();
    }
    *this = resized;
  }

  // The new cells are blank whatever the properties say, as on the host that costs nothing.
  template <class Size>
  void realloc(const Size& size) {
    const auto space = detail::instance_for<space_type>(size);
    if (has_extents_of(size)) {
      Kokkos::fence();
      reset(space);
      space.fence();
    } else {
      *this = {space, view_.label(), detail::shape_for<View>(size)};
    }
  }

 private:
  template <class, class>
  friend class duplicated;

  duplicated(const space_type& space, const std::string& label, const shape<array::rank>& extents)
      : view_(detail::allocate_like<View>(
            Kokkos::view_alloc(space, Kokkos::WithoutInitializing, label), extents)) {
    cells_.make(space, label, own_array().shape, packing_of<View>);
    to_ = decltype(to_)(cells_->to());
    space.fence();  // The first kernel may run on any instance.
  }

  array own_array() const { return detail::cells_for<View>(view_); }

  template <class Size>
  bool has_extents_of(const Size& size) const {
    return cells_.exists() && to_.shape.has_extents_of(detail::shape_for<View>(size));
  }

  void clear(const space_type& space, bool keeps_array) const {
    if (!cells_.exists()) return;
    cells_->clear(space, false);
    if (cells_->is_array_written && !keeps_array) clear_array(space);
  }

  void clear_array(const space_type& space) const {
    detail::fill_cells(space, own_array(),
                       value_accumulator<Op, T, settings<>, kokkos_library>::blank());
  }

  void write_array(const space_type& space) const {
    if (cells_->is_array_written) return;
    clear_array(space);
    space.fence();
    cells_->is_array_written = true;
  }

  View view_;
  host_object<shared_cells<accumulator, array::rank, own_array_state>> cells_;
  findable<accumulator, array::rank, space_type> to_;
};

}  // namespace floatomic::detail
