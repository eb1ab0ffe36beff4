// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/sum_errors.hpp>
#include <floatomic/detail/kokkos/sole_instance.hpp>
#include <floatomic/detail/scatter/destination.hpp>

#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <type_traits>

// What a storage does to whole arrays: fill one, copy totals, and finish totals into a View.
//
// A *source* of totals has an `accumulator` type, and these members:
//   shape(), order()                   a position is an offset in an array packed like that
//   for_each_total(space, label, use)  calls use(position, total), at least for all but the blank
//   status(space)                      the flags of exact/sum_errors.hpp
namespace floatomic::detail {

template <class T>
struct fill_kernel {
  T *data, value;
  cell_positions positions;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    data[positions.offset_of(position)] = value;
  }
};

template <class Space, class T, int Rank>
void fill_cells(const Space& space, const cell_array<T, Rank>& cells, const T& value) {
  detail::for_each_position(
      space, "floatomic::scatter::reset", cells.shape.size(),
      fill_kernel<T>{cells.data, value, {cells.shape, cells.shape.nearest_packing(), cells.shape}});
}

template <class Space, class T>
T read_back(const Space& space, const T* there) {
  T value{};
  if constexpr (runs_on_host<Space>) {
    space.fence();
    value = *there;
  } else {
    using view = Kokkos::View<const T, typename Space::memory_space, Kokkos::MemoryUnmanaged>;
    Kokkos::deep_copy(space, value, view(there));
    space.fence();
  }
  return value;
}

template <class Accumulator, class Use>
struct stored_totals_kernel {
  const typename Accumulator::total* totals;
  cell_positions positions;
  bool skips_identities;
  Use use;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    const auto& total = totals[positions.offset_of(position)];
    if (!skips_identities || !Accumulator::is_identity(total)) use(position, total);
  }
};

// An array of totals, as a source.
template <class Accumulator, int Rank>
struct stored_totals {
  using accumulator = Accumulator;

  cell_array<typename Accumulator::total, Rank> cells;
  bool skips_identities;
  packing visited = cells.shape.nearest_packing();
  word64 known_status = 0;

  const detail::shape<Rank>& shape() const { return cells.shape; }
  packing order() const { return visited; }

  template <class Space>
  word64 status(const Space& /*space*/) const {
    return known_status;
  }

  template <class Space, class Use>
  void for_each_total(const Space& space, const char* label, const Use& use) const {
    detail::for_each_position(space, label, shape().size(),
                              stored_totals_kernel<Accumulator, Use>{
                                  cells.data, {shape(), order(), shape()}, skips_identities, use});
  }
};

template <class Total>
struct store_total {
  Total* totals;
  cell_positions positions;

  KOKKOS_FUNCTION void operator()(std::int64_t position, const Total& total) const {
    const std::int64_t offset = positions.offset_of(position);
    if (offset != positions.outside) totals[offset] = total;
  }
};

// Those that fit.
template <class Space, class Source, class Total, int Rank>
void copy_totals(const Space& space, const Source& source, const cell_array<Total, Rank>& to) {
  source.for_each_total(space, "floatomic::scatter::copy",
                        store_total<Total>{to.data, {source.shape(), source.order(), to.shape}});
}

inline constexpr word64 loses_updates = 1 << 16;  // Beside the flags of a status.

// A dry run changes nothing, and looks for errors.
template <class Accumulator>
struct finish_total {
  typename Accumulator::value_type* data;
  cell_positions positions;
  word64* dry_run_errors;
  bool is_alone = false;  // Nobody else is updating the array.

  KOKKOS_FUNCTION void operator()(std::int64_t position,
                                  const typename Accumulator::total& total) const {
#if defined(FLOATOMIC_PASS_HOST)
    if (is_alone && positions.is_own_offset(position))
      return Accumulator::finish(data + position, total, true);
#endif
    in_general(position, total);
  }

  // The host's loops stay short without this, and quick to compile.
  FLOATOMIC_CALLED_ON_HOST KOKKOS_FUNCTION void in_general(
      std::int64_t position, const typename Accumulator::total& total) const {
    const std::int64_t offset = positions.offset_of(position);
    word64 errors = 0;
    if (offset == positions.outside) {
      if (dry_run_errors != nullptr && !Accumulator::is_identity(total)) errors = loses_updates;
    } else if (dry_run_errors == nullptr) {
      Accumulator::finish(data + offset, total, is_alone);
    } else if constexpr (Accumulator::can_fail) {
      errors = Accumulator::errors_in(data + offset, total);
    }
    if (errors != 0) detail::update<or_op, false, settings<direct>>(dry_run_errors, errors);
  }
};

template <class Source, class T, int Rank>
finish_total<typename Source::accumulator> finishing(const Source& source,
                                                     const cell_array<T, Rank>& into,
                                                     word64* dry_run_errors = nullptr) {
  return {into.data, {source.shape(), source.order(), into.shape}, dry_run_errors};
}

// It is a template so that only files that use it compile it.
template <class Extent>
[[noreturn]] __attribute__((noinline, cold)) void refuse_to_lose_updates(const Extent* source,
                                                                         const Extent* into,
                                                                         int rank) {
  std::string where;
  for (int d = 0; d < rank; ++d) {
    if (into[d] >= source[d]) continue;
    char one[128];
    std::snprintf(one, sizeof(one), "; in dimension %d it has %lld cells, and the ScatterView %lld",
                  d, static_cast<long long>(into[d]), static_cast<long long>(source[d]));
    where += one;
  }
  throw std::invalid_argument(
      "floatomic: the destination of contribute is too small for the updates" +
      (where.empty() ? ", on another rank" : where));
}

// Throws, on every rank, if finishing would fail on any. Applications keep spare room in their
// ScatterViews, as for particles that may arrive, so a smaller array is fine if it loses nothing.
template <class Space, class Source, class T, int Rank, class Ranks = single_process>
void check_finish(const Space& space, const Source& source, const cell_array<T, Rank>& into,
                  const Ranks& ranks = {}) {
  word64 errors = source.status(space);
  if (!into.shape.covers(source.shape()) || (errors & has_huge_terms) != 0) {
    const auto dry_run = [&](word64* found) {
      source.for_each_total(space, "floatomic::scatter::check",
                            detail::finishing(source, into, found));
      return detail::read_back(space, found);
    };
    if constexpr (runs_on_host<Space>) {
      errors = dry_run(&errors);
    } else {
      const Kokkos::View<word64, typename Space::memory_space> found(
          Kokkos::view_alloc(space, std::string("floatomic::scatter::errors")));
      errors |= dry_run(found.data());
    }
  }
  share_errors(ranks, &errors);
  if ((errors & loses_updates) != 0)
    detail::refuse_to_lose_updates(+source.shape().extents, +into.shape.extents, Rank);
  if constexpr (Source::accumulator::can_fail) detail::raise_sum_errors(errors);
}

template <class Space, class Source, class T, int Rank>
void finish(const Space& space, const Source& source, const cell_array<T, Rank>& into) {
  const merge_guard guard(space);
  auto use = detail::finishing(source, into);
  use.is_alone = guard.is_alone();
  source.for_each_total(space, "floatomic::scatter::contribute", use);
}

// An array of values as a source. Cells that hold the identity need change nothing.
template <class Op, class T, int Rank>
stored_totals<value_accumulator<Op, T, settings<>, kokkos_library>, Rank> totals_in(
    const cell_array<T, Rank>& cells) {
  return {cells, has_neutral<Op, T>};
}

// Combines one array of values into another.
template <class Op, class Space, class T, int Rank>
void contribute_array(const Space& space, const cell_array<T, Rank>& from,
                      const cell_array<T, Rank>& into) {
  detail::check_finish(space, detail::totals_in<Op>(from), into);
  detail::finish(space, detail::totals_in<Op>(from), into);
}

// The cells that fit keep their bits.
template <class Op, class Space, class T, int Rank>
void copy_array(const Space& space, const cell_array<T, Rank>& from,
                const cell_array<T, Rank>& to) {
  auto source = detail::totals_in<Op>(from);
  source.skips_identities = false;
  detail::copy_totals(space, source, to);
}

}  // namespace floatomic::detail
