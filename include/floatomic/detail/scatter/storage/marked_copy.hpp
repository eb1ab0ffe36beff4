// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/accumulators/term_batch.hpp>
#include <floatomic/detail/scatter/accumulators/value.hpp>
#include <floatomic/detail/scatter/storage/reserved_memory.hpp>
#include <floatomic/detail/scatter/tuning.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <utility>

// One host thread's copy of an array, of which only the touched parts cost anything.
//
// Problem. An atomic add costs a CPU tens of plain ones, so each thread wants a copy. But in a mesh
// or particle code it touches only its own band of that. A table of pages would save the rest, but
// its test and its rare call keep the compiler from unrolling and vectorising the kernel.
//
// Idea. The processor's own page table does that job, as a large copy is sparse memory. Each update
// also sets the mark of its *piece* of 64 cells, so that gathering and clearing can pass the others
// by. They read the eight marks of a *page* as one word.
//
// The mark is that of the start of the update's row. Any other would change in a loop along the
// row, which could then not be vectorised. A row that is no longer than a page counts as touched
// whole: it *overhangs* its piece. A *long* row is searched for its touched pieces. A reproducible
// sum has rows of one cell, and sets its marks only when it adds a batch (term_batch.hpp).
//
// Invariant. A cell is empty unless it lies in a marked piece, in the overhang after one, or in a
// long row whose start is marked as touched.
// Cost. A shift and a store for each row, and gathering and clearing each piece once for every
// thread that touched it. That thread also reads the rest of a long row, which occupies nothing. It
// loses to atomics where a piece gets only a few updates.
namespace floatomic::detail {

inline constexpr int piece_cells = 1 << piece_bits;
inline constexpr int page_pieces = sizeof(word64), page_cells = page_pieces * piece_cells;

// What copies must have in common for one scatter to use another's.
struct copy_format {
  std::size_t cell_bytes;
  void (*empty)(void* cells, std::int64_t count);  // Null if zeros do, as they must if sparse.
  bool is_sparse;
  // A reproducible sum has two. Each is a marked copy by itself, so that one that gets nothing
  // costs nothing, and they follow each other.
  int planes = 1;

  bool operator==(const copy_format& other) const {
    return cell_bytes == other.cell_bytes && empty == other.empty && is_sparse == other.is_sparse &&
           planes == other.planes;
  }
};

// A copy is its cells, a header, the batch of a reproducible sum, the marks, and if it is sparse an
// age for each *region* of its memory.
struct copy_layout {
  static constexpr std::size_t region_bytes = 4 * reserved_memory::largest_page;

  struct header {
    std::atomic<const void*> owner{nullptr};
    std::int64_t ready_cells = 0;    // Of an ordinary copy: those that have ever been emptied.
    std::uint32_t huge_regions = 0;  // The longest run of them that has been given huge pages.
    bool is_started = false;
  };

  copy_layout(const copy_format& its_format, std::int64_t its_capacity)
      : format(its_format), capacity(its_capacity) {
    header_start = rounded(bytes_of(capacity), format.is_sparse ? region_bytes : alignof(header));
    bytes = rounded(ages_start() + regions(),
                    format.is_sparse ? reserved_memory::largest_page : reserved_memory::alignment);
  }

  static std::size_t rounded(std::size_t count, std::size_t unit) {
    return (count + unit - 1) / unit * unit;
  }
  std::size_t bytes_of(std::int64_t count) const {
    return static_cast<std::size_t>(count) * format.cell_bytes;
  }
  std::size_t all_bytes() const { return static_cast<std::size_t>(format.planes) * bytes; }
  std::size_t marks_start() const {
    return header_start + sizeof(header) + (format.planes > 1 ? sizeof(term_batch) : 0);
  }
  std::size_t mark_count() const {
    return rounded(static_cast<std::size_t>(capacity), page_cells) / piece_cells;
  }
  std::size_t ages_start() const { return marks_start() + mark_count(); }
  std::size_t regions() const { return format.is_sparse ? header_start / region_bytes : 0; }
  std::int64_t pages() const { return (cells + page_cells - 1) / page_cells; }
  bool has_long_rows() const { return row_length > page_cells; }
  std::int64_t overhang() const { return has_long_rows() ? 0 : row_length - 1; }

  copy_format format;
  std::int64_t capacity;
  std::int64_t cells = 0, row_length = 1;  // Of the array that it serves now.
  std::size_t header_start, bytes;         // The second is of one plane.
};

// It owns nothing.
class marked_copy {
 public:
  marked_copy(char* memory, const copy_layout& layout) : memory_(memory), layout_(&layout) {}

  bool has_terms_waiting() const { return has_batch() && !batch().is_empty(); }

  // Of the first plane, which stands for them all.
  template <class Visit>
  void for_each_plane(const Visit& visit) const {
    for (marked_copy one = *this; one.plane_ < layout_->format.planes; ++one.plane_) {
      visit(one);
      one.memory_ += layout_->bytes;
    }
  }

  void* cells() const { return memory_; }
  copy_layout::header& header() const {
    return *reinterpret_cast<copy_layout::header*>(memory_ + layout_->header_start);
  }

  // Before any thread sees it. Sparse memory is as it should be.
  void make_header() const {
    if (!layout_->format.is_sparse) new (&header()) copy_layout::header;
  }

  // By each new owner, so that the memory lies near that thread.
  void start() const {
    const bool was_started = std::exchange(header().is_started, true);
    if (has_batch() && !was_started)
      new (&batch()) term_batch{static_cast<std::int64_t>(layout_->bytes), {}, {}, {}};
    if (layout_->format.is_sparse) return;
    if (!was_started) std::memset(marks_of(0), 0, layout_->mark_count());
    if (header().ready_cells < layout_->cells)
      empty(std::exchange(header().ready_cells, layout_->cells), layout_->cells);
  }

  // Marks the touched pieces of long rows. Where empty cells are not zeros, the copy is small, and
  // it marks them all.
  __attribute__((noinline)) void search_long_rows() const {
    if (!layout_->has_long_rows()) return;
    piece_mark* const marks = marks_of(0);
    for (std::int64_t row = 0; row < layout_->cells; row += layout_->row_length) {
      if (marks[row >> piece_bits] != piece_mark::touched) continue;
      const std::int64_t last = (row + layout_->row_length - 1) >> piece_bits;
      for (std::int64_t piece = row >> piece_bits; piece <= last; ++piece) {
        if (marks[piece] == piece_mark::untouched && may_hold_updates(piece))
          marks[piece] = piece_mark::searched;
      }
      marks[row >> piece_bits] = piece_mark::searched;
      if (!layout_->format.is_sparse) continue;
      // Updates that add up to zeros leave no mark, yet their memory must be counted and given
      // back.
      for (std::size_t region = layout_->bytes_of(row) / region_bytes;
           region * region_bytes < layout_->bytes_of(row + layout_->row_length); ++region)
        ages()[region] = std::max<std::uint8_t>(ages()[region], 1);
    }
  }

  // The cells of a page that may not be empty, once long rows have been searched.
  stretch touched_in(std::int64_t page) const {
    const std::int64_t start = page * page_cells;
    stretch found = marked_in(page);
    if (layout_->overhang() > 0 && page > 0) {
      if (const std::int64_t reach = marked_in(page - 1).end; reach > start)
        found = {memory_, start, std::max(found.end, reach)};
    }
    found.end = std::min({found.end, start + page_cells, layout_->cells});
    found.plane = plane_;
    return found;
  }

  // If gathering has left the cells empty, this only forgets that they were touched.
  void clear(bool is_empty) const {
    if (has_batch()) batch().taken = {};
    search_long_rows();
    stretch run{};
    for (std::int64_t page = 0, pages = layout_->pages(); page < pages; ++page) {
      const stretch marked = marked_in(page);
      if (marked.end == 0) continue;
      std::memset(marks_of(page), 0, page_pieces);
      if (marked.begin > run.end) {
        clear(run, is_empty);
        run.begin = marked.begin;
      }
      run.end = std::min(marked.end, layout_->cells);
    }
    clear(run, is_empty);
    // Where work drifts, a sparse copy would come to occupy all its memory.
    for (std::size_t region = 0; region < layout_->regions(); ++region) {
      std::uint8_t& age = ages()[region];
      if (age != 0) ++age;
      if (age <= tuning::host::idle_steps + 1) continue;
      age = 0;
      reserved_memory::give_back(memory_ + region * region_bytes, region_bytes);
    }
  }

  // What it occupies. A sparse one counts whole regions, and while a kernel may be using it, only
  // those that its last clearing saw.
  std::size_t held_bytes(bool is_idle) const {
    if (!layout_->format.is_sparse) return layout_->bytes;
    if (is_idle) search_long_rows();
    const std::size_t piece_bytes = layout_->bytes_of(piece_cells);
    std::size_t held = 0;
    for (std::size_t region = 0; region < layout_->regions(); ++region) {
      const std::size_t first = region * region_bytes / piece_bytes;
      const std::size_t count =
          std::min(region_bytes / piece_bytes + 1, layout_->mark_count() - first);
      held += ages()[region] != 0 || (is_idle && !are_zeros(marks_of(0) + first, count)) ? 1 : 0;
    }
    return std::max<std::size_t>(held, header().huge_regions) * region_bytes;
  }

 private:
  static constexpr std::size_t region_bytes = copy_layout::region_bytes;

  bool has_batch() const { return layout_->format.planes > 1 && plane_ == 0; }
  term_batch& batch() const { return *reinterpret_cast<term_batch*>(&header() + 1); }

  piece_mark* marks_of(std::int64_t page) const {
    return reinterpret_cast<piece_mark*>(memory_ + layout_->marks_start()) + page * page_pieces;
  }

  // 0 if the region occupies nothing, and otherwise how many clearings ago it was touched.
  std::uint8_t* ages() const {
    return reinterpret_cast<std::uint8_t*>(memory_ + layout_->ages_start());
  }

  // From a page's first marked piece to the overhang of its last. If it has none, that ends at 0.
  stretch marked_in(std::int64_t page) const {
    const piece_mark* const marks = marks_of(page);
    word64 all = 0;
    std::memcpy(&all, marks, sizeof(all));
    if (all == 0) return {};
    std::int64_t first = 0, end = page_pieces;
    while (marks[first] == piece_mark::untouched) ++first;
    while (marks[end - 1] == piece_mark::untouched) --end;
    const std::int64_t start = page * page_cells;
    return {memory_, start + first * piece_cells, start + end * piece_cells + layout_->overhang()};
  }

  bool may_hold_updates(std::int64_t piece) const {
    const char* const first = memory_ + layout_->bytes_of(piece * piece_cells);
    const std::size_t bytes = layout_->bytes_of(
        std::min<std::int64_t>(piece_cells, layout_->cells - piece * piece_cells));
    return layout_->format.empty != nullptr || !are_zeros(first, bytes);
  }

  // Comparing each byte with the next lets the C library's vector code do the work.
  static bool are_zeros(const void* start, std::size_t bytes) {
    const auto* const first = static_cast<const char*>(start);
    return *first == 0 && std::memcmp(first, first + 1, bytes - 1) == 0;
  }

  void empty(std::int64_t begin, std::int64_t end) const {
    char* const first = memory_ + layout_->bytes_of(begin);
    if (layout_->format.empty != nullptr) return layout_->format.empty(first, end - begin);
    std::memset(first, 0, layout_->bytes_of(end - begin));
  }

  __attribute__((noinline)) void clear(const stretch& run, bool is_empty) const {
    if (run.begin == run.end) return;
    if (!is_empty) empty(run.begin, run.end);
    if (!layout_->format.is_sparse) return;
    const std::size_t first = layout_->bytes_of(run.begin) / region_bytes,
                      last = (layout_->bytes_of(run.end) - 1) / region_bytes;
    std::fill(ages() + first, ages() + last + 1, 1);
    // Huge pages waste nothing inside a run, and spare updates at random most of their TLB misses.
    // Each request splits the system's mapping, so the next must be for twice as much.
    const std::size_t inner = last > first ? last - first - 1 : 0;
    if (inner * region_bytes >= tuning::host::run_for_huge_pages &&
        inner >= 2 * std::size_t{header().huge_regions}) {
      header().huge_regions = static_cast<std::uint32_t>(inner);
      reserved_memory::use_huge_pages(memory_ + (first + 1) * region_bytes, inner * region_bytes);
    }
  }

  char* memory_;
  const copy_layout* layout_;
  int plane_ = 0;
};

}  // namespace floatomic::detail
