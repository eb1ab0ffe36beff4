// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/threads.hpp>
#include <floatomic/detail/scatter/storage/reserved_memory.hpp>
#include <floatomic/detail/scatter/tuning.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

// A copy of an array for each host thread, of which only the touched pages cost anything.
//
// Problem. An atomic add costs a CPU tens of plain ones, so each thread wants a copy. But in a mesh
// or particle code it touches only its own band of that. A table of pages would save the rest, but
// its test and its rare call keep the compiler from unrolling and vectorising the kernel.
//
// Idea. The processor's own page table does that job: a large copy is a range of addresses that
// read as zeros until they are written. Each update also marks its page, so that gathering and
// clearing can pass the others by. Kokkos' thread numbers repeat across instances, so a thread
// claims a copy by writing the address of a thread_local variable beside it. It asks for the copy
// with its own number, so that sums round alike in every run.
//
// Invariant. A cell is empty unless it lies in a touched page, or in the overhang after one.
// Cost. A shift and a store for each row, and gathering and clearing each page once for every
// thread that touched it. It loses to atomics where such a page gets only a few updates.
namespace floatomic::detail {

// Counts up from `touched` with each clearing. It is no char, which could alias every cell.
enum class page_mark : std::uint8_t { unused, touched, long_idle = 9 };

// The cells of a row share one mark, so those of a page's last row may hang over its end.
inline constexpr int page_bits = 9, page_cells = 1 << page_bits, page_overhang = 64;

template <class Cell>
struct marked_copy {
  Cell* cells = nullptr;
  page_mark* marks = nullptr;
};

// The number of the copy that this thread used last. Its address stands for the thread.
inline thread_local std::size_t own_copy_number = 0;

template <class Cell>
class thread_copies {
  static_assert(alignof(Cell) <= reserved_memory::alignment,
                "floatomic: a scatter's cells may be aligned to 128 bytes at most");

 public:
  // The copies of the expected threads are reserved here, where a refusal can still throw. A copy
  // starts full of `empty`, which must be zeros unless the memory is ordinary.
  template <class Space>
  thread_copies(const Space& /*space*/, int threads, std::int64_t cells, reservation kind,
                const Cell& empty)
      : empty_(empty),
        cells_(cells),
        pages_((cells + page_cells - 1) / page_cells),
        kind_(kind),
        expected_(static_cast<std::size_t>(threads)),
        slots_(new slot[expected_]),
        memory_(expected_ * copy_bytes(), kind),
        thread_number_(&detail::thread_number<Space>) {
    if (memory_.data() == nullptr) throw std::bad_alloc();
    for (std::size_t i = 0; i < expected_; ++i) {
      slots_[i].memory_start = memory_.data() + i * copy_bytes();
      if (i > 0) slots_[i - 1].next = &slots_[i];
    }
  }

  thread_copies(const thread_copies&) = delete;
  void operator=(const thread_copies&) = delete;

  ~thread_copies() {
    for (slot* extra = first_extra(); extra != nullptr;) delete std::exchange(extra, extra->next);
  }

  // The cells of this thread's copy. The answer never changes during a kernel, which the attribute
  // tells the compiler, so that it asks once for a whole loop. GCC would not do that for a struct.
  // Kernels ask for access to ScatterViews that are not allocated, and then leave them alone.
  static __attribute__((const, noinline)) Cell* own_copy(thread_copies* copies) noexcept {
    if (copies == nullptr) return nullptr;
    const std::size_t usual = own_copy_number;
    if (usual < copies->expected_ && copies->slots_[usual].is_own())
      return copies->slots_[usual].copy.cells;
    return copies->claim().cells;
  }

  // In bytes, from a copy's cells.
  std::int64_t first_mark() const { return -static_cast<std::int64_t>(mark_bytes()); }

  // For cells that can spill: whether the copies may go on taking memory. Ask before marking.
  bool has_room(page_mark mark) {
    if (mark != page_mark::touched) ++touched_pages_;
    constexpr std::int64_t page_bytes = page_cells * std::int64_t{sizeof(Cell)};
    return touched_pages_.load(std::memory_order_relaxed) <=
           std::max(tuning::host::reproducible_bytes / page_bytes,
                    tuning::host::reproducible_copies * pages_);
  }

  // The rest is for use between kernels.

  const Cell& empty() const { return empty_; }

  // Threads keep their copies, unless some were not expected: those may have replaced others that
  // have ended. The caller keeps its own even then, as it may hold an accessor.
  template <class Space>
  void clear(const Space& space, bool frees_copies) {
    std::vector<slot*> all;
    for (slot* one = slots_.get(); one != nullptr; one = one->next) all.push_back(one);
    if (std::none_of(all.begin(), all.end(), [](const slot* one) { return one->copy.cells; }))
      return;
    Kokkos::parallel_for(
        "floatomic::scatter::reset",
        long_range<Space>(space, 0, static_cast<std::int64_t>(all.size())),
        [&](std::int64_t i) { clear_copy(all[static_cast<std::size_t>(i)]->copy); });
    space.fence();
    touched_pages_ = 0;
    if (!frees_copies && first_extra() == nullptr) return;
    for (slot* one : all) {
      if (frees_copies || !one->is_own()) one->owner = nullptr;
    }
  }

  // Calls `use(copies, copy_count, first, count)` for stretches of cells, with the copies that may
  // have any there, always in the same order. Gives how many cells it passed, once for each copy.
  template <class Space, class Use>
  std::int64_t for_each_stretch(const Space& space, const char* label, bool wants_untouched,
                                const Use& use) const {
    std::vector<marked_copy<Cell>> used;
    for (const slot* one = slots_.get(); one != nullptr; one = one->next) {
      if (one->copy.cells != nullptr) used.push_back(one->copy);
    }
    const std::int64_t shares = std::min(static_cast<std::int64_t>(expected_), pages_);
    // Nothing may throw inside the kernel. The padding keeps the lists in different cache lines.
    const std::size_t list_length = used.size() + 16;
    std::vector<const Cell*> lists(static_cast<std::size_t>(shares) * list_length);
    std::atomic<std::int64_t> passed{0};
    Kokkos::parallel_for(label, long_range<Space>(space, 0, shares), [&](std::int64_t share) {
      const Cell** const copies = &lists[static_cast<std::size_t>(share) * list_length];
      std::int64_t own_count = 0;
      for (auto page = pages_ * share / shares; page < pages_ * (share + 1) / shares; ++page) {
        for (const bool is_start : {true, false}) {
          int found = 0;
          for (const marked_copy<Cell>& copy : used) {
            if (is_touched(copy, page) || (is_start && page > 0 && is_touched(copy, page - 1)))
              copies[found++] = copy.cells;
          }
          const std::int64_t first = page * page_cells + (is_start ? 0 : page_overhang);
          const std::int64_t count = std::min<std::int64_t>(
              is_start ? page_overhang : page_cells - page_overhang, cells_ - first);
          if (count <= 0 || (found == 0 && !wants_untouched)) continue;
          use(copies, found, first, static_cast<int>(count));
          own_count += count * found;
        }
      }
      passed += own_count;
    });
    space.fence();
    return passed;
  }

 private:
  struct slot {
    std::atomic<const void*> owner{nullptr};
    marked_copy<Cell> copy;  // From when it is first claimed.
    char* memory_start = nullptr;
    reserved_memory own_memory;  // Of a thread that was not expected.
    std::atomic<slot*> next{nullptr};

    bool is_own() const { return owner.load(std::memory_order_relaxed) == &own_copy_number; }
  };

  static bool is_touched(const marked_copy<Cell>& copy, std::int64_t page) {
    return copy.marks[page] == page_mark::touched;
  }

  // A sparse copy starts on a page of the system's.
  std::size_t rounded(std::size_t bytes) const {
    const std::size_t unit = kind_ == reservation::ordinary ? reserved_memory::alignment : 4096;
    return (bytes + unit - 1) / unit * unit;
  }
  std::size_t mark_bytes() const { return rounded(static_cast<std::size_t>(pages_) + 1); }
  std::size_t copy_bytes() const {
    return mark_bytes() + rounded(static_cast<std::size_t>(cells_) * sizeof(Cell));
  }

  slot* first_extra() const { return slots_[expected_ - 1].next; }

  __attribute__((noinline)) marked_copy<Cell> claim() {
    std::size_t number = 0;
    for (slot* one = slots_.get(); one != nullptr; one = one->next, ++number) {
      if (one->is_own()) return own_copy_number = number, one->copy;
    }
    own_copy_number = static_cast<std::size_t>(thread_number_()) % expected_;
    slot* one = &slots_[own_copy_number];
    for (const void* nobody = nullptr;
         !one->owner.compare_exchange_strong(nobody, &own_copy_number); nobody = nullptr) {
      if (slot* none = nullptr; one->next == nullptr) {
        auto* const extra = new (std::nothrow) slot;
        if (extra == nullptr) stop();
        if (!one->next.compare_exchange_strong(none, extra)) delete extra;
      }
      one = one->next;
    }
    if (one->copy.cells == nullptr) start_copy(*one);
    return one->copy;
  }

  // By its owner, so that the memory lies near that thread.
  void start_copy(slot& one) const {
    if (one.memory_start == nullptr) {
      one.own_memory = reserved_memory(copy_bytes(), kind_);
      one.memory_start = one.own_memory.data();
      if (one.memory_start == nullptr) stop();
    }
    one.copy = {reinterpret_cast<Cell*>(one.memory_start + mark_bytes()),
                reinterpret_cast<page_mark*>(one.memory_start)};
    if (kind_ != reservation::ordinary) return;
    std::fill_n(one.memory_start, mark_bytes(), 0);
    std::uninitialized_fill_n(one.copy.cells, cells_, Cell(empty_));
  }

  static void stop() {
    Kokkos::abort(
        "floatomic: more threads use this scatter than the execution space that it was made for "
        "has, and there is no room for their copies; construct it on the larger instance");
  }

  // Where work drifts, a sparse copy would come to occupy all its pages, so it gives back the runs
  // of pages that have long been idle.
  void clear_copy(marked_copy<Cell> copy) const {
    if (copy.cells == nullptr) return;
    const Cell empty = empty_;
    const auto at = [&](std::int64_t cell) { return copy.cells + std::min(cell, cells_); };
    std::int64_t run_start = 0;
    bool has_idled = false;
    for (std::int64_t page = 0; page <= pages_; ++page) {
      page_mark& mark = copy.marks[page];
      const std::int64_t start = page * page_cells;
      if (mark == page_mark::touched)
        std::uninitialized_fill(at(start), at(start + page_cells + page_overhang), empty);
      const bool ages = mark != page_mark::unused && mark != page_mark::long_idle;
      if (ages || page == pages_) {
        if (has_idled && memory_.is_sparse()) reserved_memory::release(at(run_start), at(start));
        run_start = start + page_cells;
        has_idled = false;
      }
      has_idled |= mark == page_mark::long_idle;
      if (mark != page_mark::unused)
        mark = static_cast<page_mark>(ages ? static_cast<int>(mark) + 1 : 0);
    }
  }

  Cell empty_;
  std::int64_t cells_, pages_;
  reservation kind_;
  std::size_t expected_;
  std::unique_ptr<slot[]> slots_;  // They form a list, which others may join at its end.
  reserved_memory memory_;
  int (*thread_number_)();
  std::atomic<std::int64_t> touched_pages_{0};
};

}  // namespace floatomic::detail
