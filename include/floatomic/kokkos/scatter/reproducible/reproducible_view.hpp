// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/reproducible/reproducible_access.hpp>
#include <floatomic/kokkos/scatter/reproducible/reproducible_totals.hpp>
#include <floatomic/kokkos/scatter/view/view_duplicated.hpp>
#include <floatomic/kokkos/scatter/whole_arrays.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace floatomic {

/// The operation of a ScatterView whose sums have the same bits in every order, on every processor.
struct ScatterReproducible {};

namespace detail {

// The inside of a ScatterView with ScatterReproducible.
//
// It owns a binned sum (exact/bins.hpp) for each real of the View's shape. A GPU's threads share
// those, and host threads have pages of their own. Only `contribute` rounds, and it changes no sum.
// A result can overflow only if some term was huge, which the adding threads note; then a dry run
// comes first, so that an error leaves the destination as it was.
template <class View>
class view_reproducible {
  using space_type = typename View::execution_space;
  using memory = typename View::memory_space;
  using T = typename View::value_type;
  using real = typename reals_of<T>::real;
  using data_type = typename View::data_type;
  using array = cell_array<data_type>;
  using shape_type = shape<array::rank>;
  using rounding = round_into<data_type>;
  static constexpr int reals = reals_of<T>::count;
  static constexpr bool on_host = runs_on_host<space_type>;
  static constexpr packing order = std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>
                                       ? packing::column_major
                                       : packing::row_major;
  using packed_view = Kokkos::View<
      data_type,
      std::conditional_t<order == packing::row_major, Kokkos::LayoutRight, Kokkos::LayoutLeft>,
      typename View::device_type>;

 public:
  view_reproducible() = default;

  template <class Other>
  KOKKOS_FUNCTION view_reproducible(const view_reproducible<Other>& other)
      : words_(other.words_),
        owner_(other.owner_),
        cells_(other.cells_),
        host_(other.host_),
        shape_(other.shape_) {}

  static view_reproducible over(const space_type& space, const View& view) {
    return {space, "reproducible_" + view.label(), array::template of<space_type>(view).shape};
  }

  template <class Properties, class... Extents>
  static view_reproducible allocated(const Properties& properties, Extents... extents) {
    // Only a View can read the label out of allocation properties, and fill in fixed extents.
    const Kokkos::View<char*, typename View::device_type> named(properties, 0);
    const packed_view shaped(static_cast<T*>(nullptr), static_cast<std::size_t>(extents)...);
    const space_type space;
    view_reproducible made(space, named.label(), array::template of<space_type>(shaped).shape);
    space.fence();  // The properties may name another instance.
    return made;
  }

  template <class Contribution>
  KOKKOS_FORCEINLINE_FUNCTION auto access() const {
    if constexpr (on_host) {
      thread_bins<real> bins{host_, nullptr};
#if defined(FLOATOMIC_PASS_HOST)
      if (host_ != nullptr) {
        // This may have been converted from a type that makes other rows.
        const bool rows_differ = array::rank == 2 && host_->row_length() != row_length();
        bins.table = rows_differ ? host_->empty_table() : host_->table();
      }
#endif
      return binned_accessor<data_type, thread_bins<real>, order>(bins, shape_);
    } else {
      return binned_accessor<data_type, binned_cells<real>, order>(cells_, shape_);
    }
  }

  // It stands for its own storage, which is no View of the user's.
  KOKKOS_FUNCTION const view_reproducible& view() const { return *this; }
  KOKKOS_FUNCTION bool is_allocated() const { return words_.is_allocated(); }
  const void* data() const { return words_.data(); }

  // A new View of the sums so far.
  View subview() const {
    if (!is_allocated()) return {};
    const View sums = new_view(std::make_index_sequence<View::rank_dynamic>{});
    Kokkos::fence();
    contribute_into(space_type(), array::template of<space_type>(sums));
    return sums;
  }

  void contribute_into(const space_type& space, const array& destination) const {
    if (!is_allocated()) return;
    const rounding store = rounding_into(destination);
    // Trying first saves the usual case a wait for the device.
    rounding attempt = store;
    attempt.status = cells_.status();
    for_each_total(space, "floatomic::reproducible::round", attempt);
    if (!rounding::needs_dry_run(read(space, cells_.status()))) return;
    const auto visit = [&](const char* label, const rounding& use) {
      for_each_total(space, label, use);
    };
    detail::raise_sum_errors(errors_of(space, store, visit));
    visit("floatomic::reproducible::round", store);
    space.fence();
  }

  // Every rank takes every collective step, whatever goes wrong on it.
  template <class Ranks>
  void contribute_into(const space_type& space, const array& destination,
                       const Ranks& ranks) const {
    // No bound has these bits, so a rank that is in an `accumulate` instead is found out.
    const std::int64_t no_extents[shape_type::length] = {};
    require_agreement(ranks, is_allocated() ? shape_.extents : no_extents, array::rank, sizeof(T),
                      reals, ~word64{0});
    word64 is_too_small = 0;
    for (int d = 0; d < array::rank && is_allocated(); ++d)
      is_too_small |= destination.shape.extents[d] < shape_.extents[d] ? 1U : 0U;
    share_errors(ranks, &is_too_small);
    if (!is_allocated()) return;
    const rounding store = rounding_into(destination);
    if (is_too_small != 0) {
      throw std::invalid_argument(
          "floatomic: on another rank, the destination of contribute is smaller than the "
          "ScatterView");
    }

    const auto totals = copy_totals(space);
    const auto mirror = Kokkos::create_mirror_view(totals);
    Kokkos::deep_copy(space, mirror, totals);
    space.fence();
    share_totals(ranks, mirror.data(), cells_.count);
    Kokkos::deep_copy(space, totals, mirror);

    const auto visit = [&](const char* label, const rounding& use) {
      for_each_copied(space, label, totals.data(), shape_, use);
    };
    word64 errors = errors_of(space, store, visit);
    share_errors(ranks, &errors);
    detail::raise_sum_errors(errors);
    visit("floatomic::reproducible::round", store);
    space.fence();
  }

  void reset(const space_type& space, bool /*keeps_view*/) const {
    if (!is_allocated()) return;
    if constexpr (on_host) {
      space.fence();
      host_->clear();
    } else {
      Kokkos::parallel_for("floatomic::reproducible::reset",
                           long_range<space_type>(space, 0, kept_bins * cells_.count),
                           clear_bins<real>{cells_});
      clear(space, cells_.status());
    }
  }

  template <class Size>
  void resize(const Size& size) {
    view_reproducible resized = *this;
    resized.realloc(size);
    if (is_allocated()) {
      Kokkos::fence();
      const space_type space;
      const auto totals = copy_totals(space);
      const shape_type kept = detail::clipped(array{nullptr, resized.shape_}, shape_).shape;
      if constexpr (on_host) resized.host_->prepared();
      const word64 errors = read(space, cells_.status()) & sum_errors;
      Kokkos::deep_copy(space, word_at(resized.cells_.status()), errors);
      for_each_copied(space, "floatomic::reproducible::resize", totals.data(), kept,
                      add_to_bins<data_type>{resized.cells_, {{kept, order}}});
      space.fence();
    }
    *this = resized;
  }

  template <class Size>
  void realloc(const Size& size) {
    *this = std::apply([&](auto... extents) { return allocated(words_.label(), extents...); },
                       size.second);
  }

 private:
  template <class>
  friend class view_reproducible;

  view_reproducible(const space_type& space, const std::string& label, const shape_type& extents)
      : shape_(extents.packed(order)) {
    const std::int64_t count = shape_.size() * reals;
    // The status is followed by the errors of a dry run.
    words_ = decltype(words_)(Kokkos::view_alloc(Kokkos::WithoutInitializing, label),
                              static_cast<std::size_t>(cells_.words_for_cell * count + 2));
    cells_ = {words_.data(), count};
    if constexpr (on_host) {
      owner_ = decltype(owner_)("floatomic::reproducible::pages");
      host_ = owner_().object = new host_bins<real>(space, cells_, row_length());
      host_->clear();
    } else {
      Kokkos::deep_copy(space, words_, word64{0});
    }
  }

  std::int64_t row_length() const {
    const std::int64_t columns = shape_.extents[shape_type::length - 1];
    return (has_binned_rows<data_type, order> ? std::max<std::int64_t>(1, columns) : 1) * reals;
  }

  template <std::size_t... Dimension>
  View new_view(std::index_sequence<Dimension...> /*dynamic*/) const {
    return packed_view(words_.label(), static_cast<std::size_t>(shape_.extents[Dimension])...);
  }

  template <class Use>
  void for_each_total(const space_type& space, const char* label, const Use& use) const {
    if constexpr (on_host) {
      space.fence();
      host_->for_each_total(space, label, use);
    } else {
      Kokkos::parallel_for(label, long_range<space_type>(space, 0, cells_.count),
                           read_bins<real, Use>{cells_, use});
    }
  }

  // Copied totals are row-major, whatever the layout of each rank's View. `part` has the extents of
  // a corner of them.
  loose_totals<data_type> loose(bin_total* totals, const shape_type& part) const {
    return {
        totals,
        {{detail::clipped(array{nullptr, shape_.packed(packing::row_major)}, part).shape, order}}};
  }

  Kokkos::View<bin_total*, memory> copy_totals(const space_type& space) const {
    const Kokkos::View<bin_total*, memory> totals(
        Kokkos::view_alloc(space, std::string("floatomic::reproducible::totals")),
        static_cast<std::size_t>(cells_.count));
    for_each_total(space, "floatomic::reproducible::copy", loose(totals.data(), shape_));
    return totals;
  }

  template <class Use>
  void for_each_copied(const space_type& space, const char* label, bin_total* totals,
                       const shape_type& part, const Use& use) const {
    Kokkos::parallel_for(label, long_range<space_type>(space, 0, part.size() * reals),
                         read_totals<data_type, Use>{loose(totals, part), use});
  }

  rounding rounding_into(const array& destination) const {
    return {destination.data, {{detail::part_for(shape_, destination).shape, order}}};
  }

  template <class Visit>
  word64 errors_of(const space_type& space, rounding dry_run, const Visit& visit) const {
    dry_run.dry_run_errors = cells_.status() + 1;
    clear(space, dry_run.dry_run_errors);
    visit("floatomic::reproducible::check", dry_run);
    return (read(space, dry_run.dry_run_errors) | read(space, cells_.status())) & sum_errors;
  }

  static auto word_at(word64* word) {
    return Kokkos::View<word64*, memory, Kokkos::MemoryUnmanaged>(word, 1);
  }

  static void clear(const space_type& space, word64* word) {
    Kokkos::deep_copy(space, word_at(word), word64{0});
  }

  static word64 read(const space_type& space, word64* word) {
    word64 value = 0;
    Kokkos::deep_copy(space,
                      Kokkos::View<word64*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(&value, 1),
                      word_at(word));
    space.fence();
    return value;
  }

  Kokkos::View<word64*, memory> words_;
  Kokkos::View<host_owner<host_bins<real>>, Kokkos::HostSpace> owner_;
  binned_cells<real> cells_{};
  host_bins<real>* host_ = nullptr;
  shape_type shape_;
};

}  // namespace detail
}  // namespace floatomic
