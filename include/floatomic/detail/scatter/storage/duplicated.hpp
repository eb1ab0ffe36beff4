// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/storage/private_storage.hpp>

// The storage of a ScatterView with ScatterDuplicated.
//
// Beside its private cells it has an array of the View's shape, once `subview` has been called.
// Invariant: the two together hold all that was given since the last reset.
namespace floatomic::detail {

template <class T, int Rank>
struct with_pointers {
  using type = typename with_pointers<T, Rank - 1>::type*;
};
template <class T>
struct with_pointers<T, 0> {
  using type = T;
};

// Its View converts to that of any ScatterView that may share it.
template <class T, int Rank, class Layout>
struct own_array {
  Kokkos::View<typename with_pointers<T, Rank>::type, Layout, Kokkos::AnonymousSpace> view;
  cell_array<T, Rank> array;  // Its data is null until a user may hold the View.
};

template <class Op, class View>
class duplicated
    : public private_storage<
          duplicated<Op, View>, accumulator_for<Op, typename View::value_type>, View,
          own_array<typename View::value_type, View::rank, typename View::array_layout>> {
  using base = typename duplicated::private_storage;
  using base::cells_;
  using typename base::array;
  using typename base::space_type;

 public:
  using base::base;

  static duplicated over(const space_type& space, const View& view) {
    return base::made(space, "duplicated_" + view.label(), detail::cells_for<View>(view).shape);
  }

  View subview() const {
    if (!cells_.exists()) return {};
    show_array(space_type());
    return cells_->view;
  }

  template <class Destination>
  void contribute_into(const space_type& space, const Destination& view) const {
    if (!cells_.exists()) return;
    const array into = detail::cells_for<View>(view);
    detail::check_finish(space, *cells_, into);
    if (has_array_besides(into.data)) detail::contribute_array<Op>(space, cells_->array, into);
    detail::finish(space, *cells_, into);
  }

  void reset(const space_type& space, const void* kept = nullptr) const {
    if (!cells_.exists()) return;
    cells_->clear(space, false);
    if (has_array_besides(kept)) clear_array(space);
  }

  template <class Kept>
  void reset_except(const space_type& space, const Kept& kept) const {
    reset(space, kept.data());
  }

 private:
  friend base;

  // Only the constructor knows which GPU to allocate on.
  void start([[maybe_unused]] const space_type& space) const {
    if constexpr (!runs_on_host<space_type>) allocate_array(space);
  }

  void start_from(const space_type& space, const duplicated& old) const {
    cells_->start_from(space, *old.cells_);
    if (!old.has_array_besides(nullptr)) return;
    show_array(space);
    detail::copy_array<Op>(space, old.cells_->array, cells_->array);
  }

  bool has_array_besides(const void* data) const {
    return cells_->array.data != nullptr && cells_->array.data != data;
  }

  void allocate_array(const space_type& space) const {
    cells_->view = detail::allocate_like<View>(
        Kokkos::view_alloc(space, Kokkos::WithoutInitializing, cells_->label), cells_->shape());
  }

  void show_array(const space_type& space) const {
    if (cells_->array.data != nullptr) return;
    if (!cells_->view.is_allocated()) allocate_array(space);
    cells_->array = detail::cells_for<View>(View(cells_->view));
    clear_array(space);
    space.fence();
  }

  void clear_array(const space_type& space) const {
    using values = value_accumulator<Op, typename View::value_type, settings<>, kokkos_library>;
    detail::fill_cells(space, cells_->array, values::blank());
  }
};

}  // namespace floatomic::detail
