// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/loops.hpp>
#include <floatomic/detail/kokkos/stopwatch.hpp>
#include <floatomic/detail/scatter/launch/pins.hpp>
#include <floatomic/detail/scatter/launch/timings.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>

// Remembers the timings of each kernel on a GPU, until Kokkos is finalised. They belong to the
// kernel, so that a ScatterView that is made anew in each step still gains.
namespace floatomic::detail {

// Any address that stands for the code, the label's hash, the stream, the ways that are allowed,
// and the logarithms of the points and the cells. Particles come and go, so sizes within a factor
// of 2 count as one.
using kernel_key = std::tuple<const void*, std::size_t, const void*, ways, int, int>;

template <class Space>
class tuner {
 public:
  // Calls `launch(plan, start_clock)` once. That starts the clock when it has all its memory.
  // Gives the way in use, which a trial may not have taken.
  static way run(const Space& space, const void* code, const std::string& label,
                 const kernel_facts& facts, bool are_blocks_loaded,
                 callback<const kernel_plan&, callback<>> launch) {
    const auto [first, allowed] = detail::first_way(facts, pins.of(label));
    const auto launch_untimed = [&](way taken) {
      launch(planner(facts, taken).plan(), [] {});
      return taken;
    };
    if (allowed == only(first)) return launch_untimed(first);
    const kernel_key key{code,
                         std::hash<std::string>()(label),
                         detail::stream_of(space),
                         allowed,
                         std::ilogb(static_cast<double>(facts.points)),
                         std::ilogb(static_cast<double>(facts.arrays->span))};
    std::unique_lock<std::mutex> lock;
    kernel* const own = find(key, timings(first, allowed, are_blocks_loaded), lock);
    if (own == nullptr) return launch_untimed(first);
    const bool may_ask =
        (own->timed_points > 0 || own->history.is_due()) && own->watch.works_on(space);
    if (may_ask && own->timed_points > 0) {
      if (const std::optional<double> seconds = own->watch.seconds())
        own->history.record(*seconds, std::exchange(own->timed_points, 0));
    }
    const timings::step step = own->history.next(facts, may_ask && own->timed_points == 0);
    bool is_timed = step.is_timed;
    launch(planner(facts, step.taken).plan(),
           [&] { is_timed = is_timed && own->watch.start(space); });
    if (is_timed && own->watch.stop(space)) own->timed_points = facts.points;
    return own->history.in_use();
  }

 private:
  struct kernel {
    explicit kernel(const timings& fresh) : history(fresh) {}

    timings history;
    stopwatch<Space> watch;
    std::int64_t timed_points = 0;  // Not 0 while a time is on its way.
  };

  struct entry {
    kernel_key key;
    std::mutex in_use;
    std::unique_ptr<kernel> known;
  };

  // Null if another host thread is launching that kernel. A new one replaces the oldest.
  static kernel* find(const kernel_key& key, const timings& fresh,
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
      found->known = std::make_unique<kernel>(fresh);
    }
    return found->known.get();
  }
};

}  // namespace floatomic::detail
