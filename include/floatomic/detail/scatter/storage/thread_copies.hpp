// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/threads.hpp>
#include <floatomic/detail/scatter/storage/marked_copy.hpp>
#include <floatomic/detail/scatter/storage/pool.hpp>
#include <floatomic/detail/scatter/storage/thread_token.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

// A marked copy of an array for each host thread.
//
// Kokkos' thread numbers repeat across instances, so a thread claims a copy by writing its token
// into the header. It asks for the copy with its own number, so that sums round alike in every
// run. If none is free, it adds an *extra* one.
//
// Nothing here knows the type of a cell, so a file compiles it once for all its scatters.
namespace floatomic::detail {

class thread_copies {
 public:
  // The copies of the expected threads are reserved here, where a refusal can still throw.
  __attribute__((noinline, cold)) thread_copies(const copy_format& format, std::int64_t capacity,
                                                int threads)
      : layout_(format, capacity),
        expected_(static_cast<std::size_t>(threads)),
        memory_(expected_ * layout_.all_bytes(), format.is_sparse) {
    if (memory_.data() == nullptr) throw no_memory_for_cells();
    for (std::size_t i = 0; i < expected_; ++i) make_headers(expected_copy(i));
  }

  __attribute__((noinline, cold)) ~thread_copies() { drop_extras(); }

  // The cells of this thread's copy. The answer never changes during a kernel, which the attribute
  // tells the compiler, so that it asks once for a whole loop. GCC would not do that for a struct.
  // Kernels ask for access to ScatterViews that are not allocated, and then leave them alone.
  static __attribute__((const, noinline)) void* own_cells(thread_copies* copies) noexcept {
    if (copies == nullptr) return nullptr;
    const std::size_t usual = own_record.usual_copy;
    if (usual < copies->expected_ && is_own(copies->expected_copy(usual)))
      return copies->expected_copy(usual).cells();
    return copies->claim().cells();
  }

  // See marked_copy.
  __attribute__((noinline)) std::size_t held_bytes(bool is_idle) const {
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < expected_; ++i)
      expected_copy(i).for_each_plane(
          [&](marked_copy plane) { bytes += plane.held_bytes(is_idle); });
    return bytes;
  }

  // The rest is for use between kernels.

  const copy_layout& layout() const { return layout_; }
  int expected_threads() const { return static_cast<int>(expected_); }

  // Empties them, for an array of so many cells, of which each row of that length shares a mark.
  template <class Space>
  void serve(const Space& space, std::int64_t cells, std::int64_t row_length) {
    clear(space, true);
    layout_.cells = cells;
    layout_.row_length = row_length;
    thread_number_ = &detail::thread_number<Space>;
  }

  // `frees_copies` promises that no thread holds an accessor. For `are_empty`, see marked_copy.
  template <class Space>
  __attribute__((noinline)) void clear(const Space& space, bool frees_copies,
                                       bool are_empty = false) {
    bool is_any_started = false;
    for_each_started([&](marked_copy /*copy*/) { is_any_started = true; });
    if (!is_any_started) return;
    on_threads(space, "floatomic::scatter::reset", [&](marked_copy copy) {
      copy.clear(are_empty);
      if (frees_copies) copy.header().owner = nullptr;
    });
  }

  // Calls `add(cells)` for each copy of a reproducible sum whose batch is not empty. Two
  // instances may read the sums at once, and the second must wait for that.
  template <class Space>
  __attribute__((noinline)) void add_batches(const Space& space, callback<char*> add) const {
    const locked one_at_a_time(adding_batches_);
    bool is_any_due = false;
    for_each_started([&](marked_copy copy) { is_any_due |= copy.has_terms_waiting(); });
    if (!is_any_due) return;
    on_threads(space, "floatomic::scatter::contribute", [&](marked_copy copy) {
      if (copy.has_terms_waiting()) add(static_cast<char*>(copy.cells()));
    });
  }

  // Calls `use(parts, part_count, whole)` for each page. The parts are what each copy has touched
  // there, always in the same order, and `whole` covers them. Gives the cells of all the parts.
  template <class Space>
  __attribute__((noinline)) std::int64_t gather(const Space& space, const char* label,
                                                bool wants_untouched,
                                                callback<const stretch*, int, stretch> use) const {
    if (layout_.has_long_rows())
      on_threads(space, label, [](marked_copy copy) { copy.search_long_rows(); });
    std::size_t started = 0;
    for_each_started([&](marked_copy /*copy*/) { ++started; });
    const std::int64_t pages = layout_.pages();
    const std::int64_t shares = std::min<std::int64_t>(expected_threads(), pages);
    // Nothing may throw inside the kernel. The padding keeps the lists in different cache lines.
    const std::size_t list_length = started + reserved_memory::alignment / sizeof(stretch);
    const std::unique_ptr<stretch[]> lists(
        new stretch[static_cast<std::size_t>(shares) * list_length]);
    std::atomic<std::int64_t> gathered{0};
    detail::run_on_threads(space, label, shares, [&](std::int64_t share) {
      stretch* const parts = &lists[static_cast<std::size_t>(share) * list_length];
      std::int64_t own_count = 0;
      for (auto page = pages * share / shares; page < pages * (share + 1) / shares; ++page) {
        const std::int64_t start = page * page_cells;
        const std::int64_t end = std::min(start + page_cells, layout_.cells);
        stretch whole{nullptr, wants_untouched ? start : end, wants_untouched ? end : start};
        int count = 0;
        for_each_started([&](marked_copy copy) {
          const stretch part = copy.touched_in(page);
          if (part.end == 0) return;
          parts[count++] = part;
          whole = {nullptr, std::min(whole.begin, part.begin), std::max(whole.end, part.end)};
          own_count += part.end - part.begin;
        });
        if (whole.begin < whole.end) use(parts, count, whole);
      }
      gathered += own_count;
    });
    return gathered;
  }

  void drop_extras() {
    for (extra* one = extras_.exchange(nullptr); one != nullptr;)
      delete std::exchange(one, one->next);
  }

 private:
  struct extra {
    reserved_memory memory;
    extra* next;
  };

  marked_copy expected_copy(std::size_t number) const {
    return {memory_.data() + number * layout_.all_bytes(), layout_};
  }
  marked_copy copy_of(const extra& one) const { return {one.memory.data(), layout_}; }

  static void make_headers(marked_copy copy) {
    copy.for_each_plane([](marked_copy plane) { plane.make_header(); });
  }

  static bool is_own(marked_copy copy) {
    return copy.header().owner.load(std::memory_order_relaxed) == own_record.token;
  }

  template <class Visit>
  void for_each_started(const Visit& visit) const {
    for (std::size_t i = 0; i < expected_; ++i) {
      if (expected_copy(i).header().is_started) expected_copy(i).for_each_plane(visit);
    }
    for (const extra* one = extras_; one != nullptr; one = one->next)
      copy_of(*one).for_each_plane(visit);
  }

  // Each expected copy is visited by the thread that is likely to own it.
  template <class Space>
  void on_threads(const Space& space, const char* label, callback<marked_copy> visit) const {
    detail::run_on_threads(space, label, expected_threads(), [&](std::int64_t number) {
      const marked_copy copy = expected_copy(static_cast<std::size_t>(number));
      if (copy.header().is_started) copy.for_each_plane(visit);
    });
    for (const extra* one = extras_; one != nullptr; one = one->next)
      copy_of(*one).for_each_plane(visit);
  }

  static bool take(marked_copy copy) {
    const void* nobody = nullptr;
    if (!copy.header().owner.compare_exchange_strong(nobody, own_record.token)) return false;
    copy.for_each_plane([](marked_copy plane) { plane.start(); });
    return true;
  }

  // A thread whose number is taken first looks for a copy that it has already, and then for any.
  __attribute__((noinline, cold)) marked_copy claim() {
    if (!detail::give_thread_a_token()) Kokkos::abort(no_memory_for_cells().what());
    const std::size_t number = static_cast<std::size_t>(thread_number_()) % expected_;
    if (is_own(expected_copy(number)) || take(expected_copy(number)))
      return expected_copy(own_record.usual_copy = number);
    for (const auto is_chosen : {is_own, take}) {
      for (std::size_t i = 0; i < expected_; ++i) {
        if (is_chosen(expected_copy(i))) return expected_copy(own_record.usual_copy = i);
      }
      for (const extra* one = extras_; one != nullptr; one = one->next) {
        if (is_chosen(copy_of(*one))) return copy_of(*one);
      }
    }
    auto* const own =
        new (std::nothrow) extra{{layout_.all_bytes(), layout_.format.is_sparse}, extras_};
    if (own == nullptr || own->memory.data() == nullptr) {
      Kokkos::abort(
          "floatomic: more threads use this scatter than the execution space that it was made for "
          "has, and there is no room for their copies; construct it on the larger instance");
    }
    make_headers(copy_of(*own));
    take(copy_of(*own));
    while (!extras_.compare_exchange_weak(own->next, own)) continue;
    return copy_of(*own);
  }

  copy_layout layout_;
  std::size_t expected_;
  reserved_memory memory_;
  std::atomic<extra*> extras_{nullptr};
  int (*thread_number_)() = nullptr;
  mutable light_mutex adding_batches_;
};

FLOATOMIC_ONE_FOR_ALL_LIBRARIES
pool<thread_copies, tuning::host::pooled_sets, tuning::host::pool_patience> pooled_copies;

// Copies from the pool, or new ones with some room to grow. They have yet to `serve` the array. It
// is a template so that only files that use it compile it.
template <class Copies = thread_copies>
__attribute__((noinline)) std::shared_ptr<Copies> lease_copies(const copy_format& format,
                                                               std::int64_t cells, int threads) {
  Copies* const found = pooled_copies.take([&](const Copies& idle) {
    return idle.layout().format == format && idle.expected_threads() == threads &&
           cells <= idle.layout().capacity && idle.layout().capacity <= 2 * cells;
  });
  const auto make = [&](bool is_last_try) {
    return new Copies(format, cells + (is_last_try ? 0 : cells / tuning::growth_share), threads);
  };
  return {found != nullptr ? found : pooled_copies.as_reserve_for(make), [](Copies* copies) {
            copies->drop_extras();
            pooled_copies.keep(copies, copies->held_bytes(true),
                               static_cast<std::size_t>(copies->expected_threads()) *
                                   tuning::host::pooled_bytes_a_thread);
          }};
}

}  // namespace floatomic::detail
