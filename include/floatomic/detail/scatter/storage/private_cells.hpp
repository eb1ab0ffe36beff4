// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/host_method.hpp>
#include <floatomic/detail/scatter/senders/binned_cells.hpp>
#include <floatomic/detail/scatter/storage/pooled_memory.hpp>
#include <floatomic/detail/scatter/storage/totals.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

// Cells that the library owns, and that nobody reads before they are finished into a View: one
// shared array, or a copy for each host thread. Cells that can spill have both.
//
// It is a source of totals (totals.hpp), and lives on the host.
namespace floatomic::detail {

template <class Accumulator, class Use>
struct shared_totals_kernel {
  Accumulator cells;
  Use use;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    const auto total = cells.read(position);
    if (!Accumulator::is_blank(total)) use(position, total);
  }
};

template <class Accumulator, class Use>
struct gathered_totals_kernel {
  const Accumulator& cells;
  gathering how;
  const Use& use;

  void operator()(const stretch* parts, int count, stretch whole) const {
    cells.template gather<page_cells>(parts, count, whole, how, use);
  }
};

// A GPU's reproducible cells are row-major, as a queue gains so much more there.
template <class Accumulator, class Space>
KOKKOS_FORCEINLINE_FUNCTION constexpr packing order_of_cells(packing of_view) {
  return Accumulator::can_fail && !runs_on_host<Space> ? packing::row_major : of_view;
}

// Reads reproducible totals, and may leave their cells blank. All threads read the array's header,
// so a later kernel clears that.
template <class Accumulator, class Use>
struct taken_totals_kernel {
  Accumulator cells;
  bool empties;
  Use use;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    const auto total = cells.read(position);
    for (int m = 0; m < Accumulator::reals && empties; ++m)
      cells.cells.clear(position * Accumulator::reals + m, cells.cells.header());
    use(position, total);
  }
};

// Few threads, as there is often nothing to do.
struct clear_binned_cells {
  static constexpr std::int64_t threads = 1 << 18;
  binned_cells<> cells;

  KOKKOS_FUNCTION void operator()(std::int64_t first) const {
    const binned_header header = cells.header();
    if ((header.windows[0] | header.windows[1] | header.spilled_bins) == 0) return;
    for (std::int64_t index = first; index < cells.count; index += threads)
      cells.clear(index, header);
  }
};

template <class Accumulator, int Rank>
class private_cells {
  using word = typename Accumulator::shared_word;
  using private_cell = typename Accumulator::private_cell;

  // On the host, any other sum would use the View itself.
  template <class Space>
  static constexpr bool may_share =
      !runs_on_host<Space> || Accumulator::can_fail || is_half<typename Accumulator::value_type>;

 public:
  using accumulator = Accumulator;

  // With no `copies`, it has the shared array. The cells are blank once `space` gets that far.
  template <class Space>
  private_cells(const Space& space, const detail::shape<Rank>& extents, packing order,
                [[maybe_unused]] int copies, [[maybe_unused]] bool is_sparse = false)
      : order_(order) {
    to_.shape = extents.packed(order);
    const std::int64_t count = to_.shape.size();
    words_.shape.extents[0] = Accumulator::shared_words(count);
    const std::size_t bytes = static_cast<std::size_t>(words_.shape.size()) * sizeof(word);
    to_.own_bytes = bytes;
    if constexpr (runs_on_host<Space>) {
      if (copies > 0) make_copies(space, copies, is_sparse);
      // Cells seldom spill, so that array should take memory only if they do.
      if (copies == 0 || Accumulator::can_fail) {
        host_memory_ = {bytes, copies > 0 && bytes > tuning::mebibyte};
        if (host_memory_.data() == nullptr) throw no_memory_for_cells();
      }
      words_.data = reinterpret_cast<word*>(host_memory_.data());
    } else {
      gpu_memory_ = detail::lasting_memory(space, bytes);
      words_.data = reinterpret_cast<word*>(gpu_memory_.get());
    }
    to_.cells =
        Accumulator::over(words_.data, count, is_coarse_space<typename Space::memory_space>);
    if constexpr (may_share<Space>) {
      if (words_.data != nullptr && !host_memory_.is_sparse())
        detail::fill_cells(space, words_, Accumulator::blank_word());
    }
  }

  const destination<Accumulator, Rank>& to() const { return to_; }
  const detail::shape<Rank>& shape() const { return to_.shape; }
  packing order() const { return order_; }

  // How many cells the last pass over the totals read, once for each copy.
  std::int64_t touched_cells() const { return touched_cells_; }

  // `frees_copies` promises that no thread holds an accessor, and `are_copies_empty` that gathering
  // has just emptied them.
  template <class Space>
  void clear(const Space& space, [[maybe_unused]] bool frees_copies,
             [[maybe_unused]] bool are_copies_empty = false) {
    if constexpr (runs_on_host<Space>) {
      if (to_.copies != nullptr) {
        space.fence();
        to_.copies->clear(space, frees_copies, are_copies_empty);
        if constexpr (Accumulator::can_fail) {
          binned_header& header = to_.cells.cells.header();
          if (Accumulator::has_shared_sums(header)) return clear_shared(space);
          header = {};
        }
        return;
      }
    }
    if constexpr (may_share<Space>) clear_shared(space);
  }

  // Terms that still wait in the host threads' batches count too, so this adds them first.
  template <class Space>
  word64 status([[maybe_unused]] const Space& space) const {
    if constexpr (Accumulator::can_fail) {
      if constexpr (runs_on_host<Space>) {
        space.fence();
        to_.copies->add_batches(space, [&](char* copy) {
          Accumulator::add_batch(words_.data, to_.cells.cells.count, copy,
                                 reinterpret_cast<piece_mark*>(copy) + to_.first_mark);
        });
      }
      return Accumulator::status_in(detail::read_back(space, &to_.cells.cells.header()));
    } else {
      return 0;
    }
  }

  template <class Space, class Use>
  void for_each_total(const Space& space, const char* label, const Use& use) const {
    if constexpr (runs_on_host<Space>) {
      if (to_.copies != nullptr) return gather(space, label, use);
    }
    if constexpr (may_share<Space>) {
      detail::for_each_position(space, label, shape().size(),
                                shared_totals_kernel<Accumulator, Use>{to_.cells, use});
    }
  }

  // For a reproducible sum. A GPU visits the blank totals too. Any emptying is in the same pass.
  template <class Space, class Use>
  void take_each_total(const Space& space, bool empties, const Use& use) {
    const char* const label = "floatomic::scatter::contribute";
    if constexpr (runs_on_host<Space>) {
      gather(space, label, use, empties);
      if (empties) clear(space, /*frees_copies=*/false, /*are_copies_empty=*/true);
    } else {
      detail::for_each_position(space, label, shape().size(),
                                taken_totals_kernel<Accumulator, Use>{to_.cells, empties, use});
      if (empties) blank_words(space, binned_header::words);
    }
  }

  // Starts blank cells from those totals of another array that fit. On the host, both have copies.
  template <class Space>
  void start_from(const Space& space, const private_cells& other) const {
    if constexpr (runs_on_host<Space>) {
      const cell_positions positions(other.shape(), other.order(), shape());
      other.gather(space, "floatomic::scatter::copy",
                   [&](std::int64_t position, const word& total) {
                     const std::int64_t offset = positions.offset_of(position);
                     if (offset == positions.outside) return;
                     void* const own = thread_copies::own_cells(to_.copies);
                     static_cast<private_cell*>(own)[offset] = Accumulator::holding(total);
                     static_cast<piece_mark*>(own)[to_.first_mark + (offset >> piece_bits)] =
                         piece_mark::touched;
                   });
    } else {
      detail::copy_totals(space, other, cell_array<word, Rank>{words_.data, shape()});
    }
  }

 private:
  template <class Space>
  void make_copies(const Space& space, int threads, bool is_sparse) {
    static_assert(alignof(private_cell) <= reserved_memory::alignment,
                  "floatomic: a scatter's cells may be aligned to 128 bytes at most");
    const std::int64_t count = shape().size();
    copy_format format{sizeof(private_cell), nullptr, is_sparse && count > 0, Accumulator::planes};
    format.is_sparse |= !are_copies_small(
        static_cast<std::size_t>(count * format.planes) * format.cell_bytes, threads);
    if constexpr (!Accumulator::empties_to_zeros) {
      if (!format.is_sparse) format.empty = &Accumulator::empty;
    }
    copies_ = detail::lease_copies(format, count, threads);
    to_.copies = copies_.get();
    // A batch of reproducible terms marks each one's own piece.
    const bool marks_rows = Accumulator::planes == 1 && detail::marks_rows(shape());
    to_.copies->serve(space, count, marks_rows ? shape().extents[shape().length - 1] : 1);
    to_.first_mark = static_cast<std::int64_t>(to_.copies->layout().marks_start());
    to_.way = route::copy;
  }

  template <class Space, class Use>
  void gather(const Space& space, const char* label, const Use& use, bool empties = false) const {
    space.fence();
    // This also leaves no term waiting.
    const bool has_others = (status(space) & has_shared_terms) != 0;
    touched_cells_ =
        to_.copies->gather(space, label, has_others,
                           gathered_totals_kernel<Accumulator, Use>{
                               to_.cells, {copies_->layout().format.is_sparse, empties}, use});
  }

  template <class Space>
  void clear_shared(const Space& space) const {
    if constexpr (Accumulator::can_fail) {
      const clear_binned_cells kernel{to_.cells.cells};
      detail::for_each_position(space, "floatomic::scatter::reset",
                                std::min(kernel.threads, kernel.cells.count), kernel);
    }
    blank_words(space, Accumulator::can_fail ? binned_header::words : words_.shape.size());
  }

  template <class Space>
  void blank_words(const Space& space, std::int64_t count) const {
    cell_array<word, 1> first = words_;
    first.shape.extents[0] = count;
    detail::fill_cells(space, first, Accumulator::blank_word());
  }

  destination<Accumulator, Rank> to_;
  packing order_;
  cell_array<word, 1> words_;
  reserved_memory host_memory_;
  std::shared_ptr<char> gpu_memory_;
  std::shared_ptr<thread_copies> copies_;
  mutable std::int64_t touched_cells_ = 0;
};

}  // namespace floatomic::detail
