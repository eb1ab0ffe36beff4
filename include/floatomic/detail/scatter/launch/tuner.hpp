// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/stopwatch.hpp>
#include <floatomic/detail/scatter/launch/timings.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>

// Remembers the timings of each kernel on a GPU, until Kokkos is finalised. They belong to the
// kernel, so that a ScatterView that is made anew in each step still gains.
namespace floatomic::detail {

// Any address that stands for the code, the label's hash, the stream, and the logarithms of the
// calls and the cells. Particles come and go, so sizes within a factor of 2 count as one.
using kernel_key = std::tuple<const void*, std::size_t, const void*, int, int>;

template <class Space>
class tuner {
 public:
  // Calls `launch(tiling)` once.
  template <class Launch>
  static void run(const Space& space, const kernel_key& key, std::int64_t calls,
                  bool is_tiled_loaded, const Launch& launch) {
    std::unique_lock<std::mutex> lock;
    kernel* const own = find(key, is_tiled_loaded, lock);
    if (own == nullptr) return launch(tiling::certain);
    auto& [history, watch, timed_calls] = *own;
    const bool may_ask = (timed_calls > 0 || history.is_due()) && watch.works_on(space);
    if (may_ask && timed_calls > 0) {
      if (const std::optional<double> seconds = watch.seconds()) {
        history.record(*seconds, *seconds / static_cast<double>(timed_calls));
        timed_calls = 0;
      }
    }
    const timings::step step = history.next(may_ask && timed_calls == 0);
    const bool is_timed = step.is_timed && watch.start(space);
    launch(step.plan);
    if (is_timed && watch.stop(space)) timed_calls = calls;
  }

 private:
  struct kernel {
    timings history;
    stopwatch<Space> watch;
    std::int64_t timed_calls = 0;  // Not 0 while a time is on its way.
  };

  struct entry {
    kernel_key key;
    std::mutex in_use;
    std::unique_ptr<kernel> known;
  };

  // Null if another host thread is launching that kernel. A new one replaces the oldest.
  static kernel* find(const kernel_key& key, bool is_tiled_loaded,
                      std::unique_lock<std::mutex>& lock) {
    constexpr std::size_t capacity = tuning::gpu::remembered_kernels;
    static std::mutex searching;
    static entry* entries = nullptr;  // It has no destructor, as Kokkos may be finalised at exit.
    static std::size_t added = 0;
    const std::lock_guard<std::mutex> search(searching);
    if (entries == nullptr) {
      entries = new entry[capacity];
      Kokkos::push_finalize_hook([] { delete[] entries; });
    }
    entry* const end = entries + std::min(added, capacity);
    entry* found = std::find_if(entries, end, [&](const entry& e) { return e.key == key; });
    const bool is_new = found == end;
    if (is_new) found = &entries[added++ % capacity];
    lock = std::unique_lock<std::mutex>(found->in_use, std::try_to_lock);
    if (!lock) return nullptr;
    if (is_new) {
      found->key = key;
      found->known = std::make_unique<kernel>();
      found->known->history = timings(is_tiled_loaded);
    }
    return found->known.get();
  }
};

}  // namespace floatomic::detail
