// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/storage/copied_totals.hpp>
#include <floatomic/detail/scatter/storage/private_storage.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace floatomic {

/// The operation of a ScatterView whose sums have the same bits in every order, on every processor.
struct ScatterReproducible {};

namespace detail {

// Tells a View that `subview` made from any other, and one ScatterView's from another's.
inline std::string new_subview_label(const std::string& label) {
  static std::atomic<std::uint64_t> count{0};
  return label + "::sums " + std::to_string(++count);
}

struct record_state {
  std::shared_ptr<char> record;
  bool has_delivered = false;
  std::string subview_label;
};

// Finishes a total, and adds it to the record. Either may be left out.
template <class Accumulator>
struct finish_and_record {
  using T = typename Accumulator::value_type;

  T *data, *record;
  cell_positions positions;
  bool is_alone, starts_record;

  KOKKOS_FUNCTION void operator()(std::int64_t position,
                                  const typename Accumulator::total& total) const {
    const auto rounded = Accumulator::rounded(total);
    if (record != nullptr) {
      record[position] = starts_record ? detail::from_bytes<T>(rounded)
                                       : Accumulator::added_to(record[position], total, rounded);
    }
    if (data == nullptr || Accumulator::is_blank(total)) return;
    const std::int64_t offset = positions.offset_of(position);
    if (offset != positions.outside) Accumulator::finish(data + offset, total, is_alone, rounded);
  }
};

// Adds each value of the record to a copied total, as one more term.
template <class Accumulator>
struct add_record {
  const typename Accumulator::value_type* record;
  typename Accumulator::total* totals;
  cell_positions positions;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    const auto recorded = detail::reals_in(record[position]);
    for (int m = 0; m < Accumulator::reals; ++m)
      totals[positions.offset_of(position)].at[m].add(recorded.at[m]);
  }
};

template <class Accumulator>
struct add_to_cells {
  Accumulator cells;
  cell_positions positions;
  unsigned errors;

  KOKKOS_FUNCTION void operator()(std::int64_t position,
                                  const typename Accumulator::total& total) const {
    const std::int64_t offset = positions.offset_of(position);
    if (offset != positions.outside && !Accumulator::is_blank(total))
      cells.add_total(offset, total);
    cells.cells.report(errors);
  }
};

// The storage of a ScatterView with ScatterReproducible.
//
// Each term counts once in the View that this was made from, as it does without duplicates. So
// contributing to that View *delivers* the sums: it empties the private cells, and keeps only a
// rounded *record*. Invariant: the two together hold all that was given since the last reset.
template <class View, class Accumulator =
                          reproducible_accumulator<typename View::value_type, settings<>, false>>
class reproducible : public private_storage<reproducible<View>, Accumulator, View, record_state> {
  using base = typename reproducible::private_storage;
  using base::cells_;
  using base::rank;
  using base::to_;
  using typename base::array;
  using typename base::space_type;
  using T = typename View::value_type;
  using totals_type = copied_totals<Accumulator, rank, space_type>;

 public:
  using base::is_allocated;

  reproducible() = default;

  template <class Other>
  KOKKOS_FUNCTION reproducible(const reproducible<Other>& other)
      : base(other), origin_(other.origin_) {}

  static reproducible over(const space_type& space, const View& view) {
    reproducible made =
        base::made(space, "reproducible_" + view.label(), detail::cells_for<View>(view).shape);
    made.origin_ = view;
    return made;
  }

  // A new View of the sums so far.
  View subview() const {
    if (!is_allocated()) return {};
    const auto sums = detail::allocate_like<View>(cells_->subview_label, to_.shape);
    Kokkos::fence();
    contribute_into(space_type(), sums);
    return sums;
  }

  // Every rank takes every collective step, whatever goes wrong on it.
  template <class Destination, class Ranks = single_process>
  void contribute_into(const space_type& space, const Destination& view,
                       const Ranks& ranks = {}) const {
    constexpr bool is_alone = std::is_same_v<Ranks, single_process>;
    if constexpr (!is_alone) {
      // No bound has these bits, so a rank that is in an `accumulate` instead is found out.
      const std::int64_t no_extents[shape<rank>::length] = {};
      require_agreement(ranks, is_allocated() ? to_.shape.extents : no_extents, rank, sizeof(T),
                        Accumulator::reals, ~word64{0});
    }
    if (!is_allocated()) return;
    // The start of the original View stands for all of it, as it does without duplicates.
    const bool delivers = origin_.data() != nullptr && view.data() == origin_.data();
    array into = delivers ? detail::cells_for<View>(origin_) : detail::cells_for<View>(view);
    const bool needs_record = cells_->has_delivered && !delivers;
    if (is_alone && !needs_record && !is_subview(view)) {
      detail::check_finish(space, *cells_, into);
    } else {
      const totals_type totals = copy_totals(space, needs_record);
      totals.sum_over(space, ranks);
      // A subview shows the sums, so it has some of them already.
      if (is_subview(view)) detail::fill_cells(space, into, zero());
      detail::check_finish(space, totals, into, ranks);
      detail::finish(space, totals, into);
      space.fence();
      if (!delivers) return;
      into.data = nullptr;
    }
    const bool starts_record = delivers && !std::exchange(cells_->has_delivered, true);
    const merge_guard guard(space);
    const finish_and_record<Accumulator> finish{into.data,
                                                delivers ? record() : nullptr,
                                                {to_.shape, cells_->order(), into.shape},
                                                guard.is_alone(),
                                                starts_record};
    // The host visits only the cells that were touched.
    if (runs_on_host<space_type> && starts_record)
      detail::fill_cells(space, array{record(), to_.shape}, zero());
    cells_->take_each_total(space, delivers, finish);
    space.fence();
  }

  void reset(const space_type& space) const {
    if (!is_allocated()) return;
    cells_->has_delivered = false;
    cells_->clear(space, false);
  }

  // A subview that is kept holds what no longer is here, and so becomes a View like any other.
  template <class Kept>
  void reset_except(const space_type& space, const Kept& kept) const {
    if (is_allocated() && is_subview(kept))
      cells_->subview_label = detail::new_subview_label(cells_->label);
    reset(space);
  }

 private:
  template <class, class>
  friend class reproducible;
  friend base;

  void start(const space_type& space) {
    const auto bytes = static_cast<std::size_t>(to_.shape.size()) * sizeof(T);
    cells_->record = detail::lasting_memory(space, bytes);
    cells_->subview_label = detail::new_subview_label(cells_->label);
  }

  void start_from(const space_type& space, const reproducible& old) const {
    const totals_type totals = old.copy_totals(space, old.cells_->has_delivered);
    totals.for_each_total(
        space, "floatomic::reproducible::resize",
        add_to_cells<Accumulator>{to_.cells,
                                  {totals.shape(), totals.order(), to_.shape},
                                  static_cast<unsigned>(totals.status(space) & sum_errors)});
    space.fence();
  }

  T* record() const { return reinterpret_cast<T*>(cells_->record.get()); }

  static T zero() { return detail::from_bytes<T>(char{0}); }

  template <class Any>
  bool is_subview(const Any& view) const {
    return view.label() == cells_->subview_label;
  }

  totals_type copy_totals(const space_type& space, bool adds_record) const {
    totals_type totals(space, *cells_);
    if (adds_record) {
      detail::for_each_position(
          space, "floatomic::scatter::copy", to_.shape.size(),
          add_record<Accumulator>{
              record(), totals.cells.data, {to_.shape, cells_->order(), totals.shape()}});
    }
    return totals;
  }

  View origin_;
};

}  // namespace detail
}  // namespace floatomic
