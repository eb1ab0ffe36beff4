// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/allocation.hpp>
#include <floatomic/detail/kokkos/host_object.hpp>
#include <floatomic/detail/scatter/accessor.hpp>
#include <floatomic/detail/scatter/launch/search.hpp>
#include <floatomic/detail/scatter/storage/private_cells.hpp>

#include <string>
#include <type_traits>

// What the storages of a duplicated and of a reproducible ScatterView have in common: they own
// private cells, and nothing reaches the user's View before `contribute`.
namespace floatomic::detail {

// All that the copies of such a ScatterView share.
template <class Accumulator, int Rank, class Extra>
struct shared_state : any_host_object, private_cells<Accumulator, Rank>, Extra {
  template <class Space>
  shared_state(const Space& space, const std::string& its_label, const shape<Rank>& extents,
               packing order)
      : private_cells<Accumulator, Rank>(
            space, extents, order, runs_on_host<Space> ? detail::count_threads(space).expected : 0),
        label(its_label) {}

  std::string label;
};

// Storage derives from this. It has `reset`; `start(space)`, which prepares its Extra; and
// `start_from(space, old)`, which takes what fits of another's totals.
template <class Storage, class Accumulator, class View, class Extra>
class private_storage {
 protected:
  using space_type = typename View::execution_space;
  using array = array_for<typename View::data_type>;
  static constexpr int rank = array::rank;
  static constexpr packing order = order_of_cells<Accumulator, space_type>(packing_of<View>);

 public:
  private_storage() = default;

  template <class OtherStorage, class Other>
  KOKKOS_FUNCTION private_storage(
      const private_storage<OtherStorage, Accumulator, Other, Extra>& other)
      : cells_(other.cells_), to_(other.to_) {
    static_assert(std::is_convertible_v<Other, View>,
                  "floatomic: a ScatterView converts to another only as their Views do");
    if (is_allocated() && !known_destination().shape.is_indexed_like(to_.shape))
      Kokkos::abort(
          "floatomic: the extents of this ScatterView are not those that its new type fixes");
  }

  template <class Properties, class... Extents>
  static Storage allocated(const Properties& properties, Extents... extents) {
    return made(detail::instance_in<space_type>(properties), detail::label_in<View>(properties),
                detail::shape_like<View>(extents...));
  }

  // Whatever the Contribution says, a host thread's copy is private, and a GPU's one array is not.
  template <class Contribution>
  KOKKOS_FORCEINLINE_FUNCTION auto access() const {
    using data_type = typename View::data_type;
    if constexpr (runs_on_host<space_type>) {
      return accessor<Accumulator, data_type, routes<route::copy>, order>(to_);
    } else if constexpr (order == packing::column_major) {
      // Our launch may give it a row-major copy.
      return accessor<Accumulator, data_type, routes<route::atomic>>(to_.known_unit_stride(-1));
    } else {
      return accessor<Accumulator, data_type, routes<route::atomic>>(known_destination());
    }
  }

  KOKKOS_FUNCTION bool is_allocated() const { return cells_.exists(); }

  // As with a View, the same extents keep the same cells, and so its copies go on sharing them.
  template <class Size>
  void resize(const Size& size) {
    if (!is_allocated()) return realloc(size);
    if (has_extents_of(size)) return;
    const auto space = detail::instance_for<space_type>(size);
    const Storage resized = made(space, cells_->label, detail::shape_for<View>(size));
    Kokkos::fence();
    resized.start_from(space, self());
    space.fence();
    self() = resized;
  }

  // The new cells are blank whatever the properties say, as on the host that costs nothing.
  template <class Size>
  void realloc(const Size& size) {
    const auto space = detail::instance_for<space_type>(size);
    if (is_allocated() && has_extents_of(size)) {
      Kokkos::fence();
      self().reset(space);
      space.fence();
    } else {
      self() = made(space, is_allocated() ? cells_->label : "", detail::shape_for<View>(size));
    }
  }

 protected:
  static Storage made(const space_type& space, const std::string& label,
                      const shape<rank>& extents) {
    return pooled_copies.as_reserve_for([&](bool /*is_last_try*/) {
      Storage storage;
      storage.cells_.make(space, label, extents, order);
      storage.to_ = decltype(to_)(storage.cells_->to());
      storage.start(space);
      space.fence();  // The first kernel may run on any instance.
      return storage;
    });
  }

  host_object<shared_state<Accumulator, rank, Extra>> cells_;
  findable<Accumulator, rank, space_type> to_;

 private:
  template <class, class, class, class>
  friend class private_storage;

  Storage& self() { return static_cast<Storage&>(*this); }

  KOKKOS_FORCEINLINE_FUNCTION auto known_destination() const {
    return to_.template known_packed<typename View::data_type>(order);
  }

  template <class Size>
  bool has_extents_of(const Size& size) const {
    return to_.shape.has_extents_of(detail::shape_for<View>(size));
  }
};

}  // namespace floatomic::detail
