// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/blocks/method_history.hpp>
#include <floatomic/kokkos/scatter/blocks/stopwatch.hpp>
#include <floatomic/kokkos/scatter/reusable.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

// What a target remembers of its calls on a GPU: a history for each of the last few kernels.
namespace floatomic::detail {

template <class Space>
class learner {
 public:
  // Calls `launch(daring)` once. `kernel` is any address that stands for the kernel.
  template <class Launch>
  void run(const Space& space, const void* kernel, std::int64_t calls, bool is_bold_loaded,
           const Launch& launch) {
    memory& own = memory_of(kernel, std::ilogb(static_cast<double>(calls)), is_bold_loaded);
    const bool may_ask = (own.timed_calls > 0 || own.history.is_due()) && own.watch.works_on(space);
    if (may_ask && own.timed_calls > 0) {
      if (const std::optional<double> seconds = own.watch.seconds()) {
        own.history.record(*seconds, *seconds / static_cast<double>(own.timed_calls));
        own.timed_calls = 0;
      }
    }
    const method_history::step step = own.history.next(may_ask && own.timed_calls == 0);
    const bool is_timed = step.is_timed && own.watch.start(space);
    launch(step.plan);
    if (is_timed && own.watch.stop(space)) own.timed_calls = calls;
  }

 private:
  struct memory {
    const void* kernel = nullptr;
    int size_class = 0;  // Particles come and go, so sizes within a factor of 2 count as one.
    method_history history;
    stopwatch<Space> watch;
    std::int64_t timed_calls = 0;  // Not 0 while a time is on its way.
  };

  memory& memory_of(const void* kernel, int size_class, bool is_bold_loaded) {
    for (memory& known : memories_) {
      if (known.kernel == kernel && known.size_class == size_class) return known;
    }
    memory& oldest = memories_[added_++ % memories_.size()];
    oldest.kernel = kernel;
    oldest.size_class = size_class;
    oldest.history = method_history(is_bold_loaded);
    oldest.timed_calls = 0;
    return oldest;
  }

  std::array<memory, 8> memories_;
  std::size_t added_ = 0;
};

template <class Space>
using kept_learner = reusable<learner<Space>>;

}  // namespace floatomic::detail
