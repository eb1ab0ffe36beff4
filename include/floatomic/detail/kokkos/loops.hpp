// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/space.hpp>

#include <algorithm>
#include <cstdint>

// The library's own loops over cells.
//
// A Kokkos kernel takes far longer to compile than the few lines that it runs here. So on the host
// they all share one kernel, which calls them through a pointer.
namespace floatomic::detail {

// Refers to any callable, which must outlive it.
template <class... Arguments>
class callback {
 public:
  template <class Callable>
  callback(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Arguments... arguments) {
          (*static_cast<const Callable*>(erased))(arguments...);
        }) {}

  void operator()(Arguments... arguments) const { call_(callable_, arguments...); }

 private:
  const void* callable_;
  void (*call_)(const void*, Arguments...);
};

// Calls `run` with each number below `count` on the threads of a host space, and waits.
template <class Space>
__attribute__((noinline)) void run_on_threads(const Space& space, const char* label,
                                              std::int64_t count, callback<std::int64_t> run) {
  Kokkos::parallel_for(label, long_range<Space>(space, 0, count), run);
  space.fence();
}

// Kokkos::parallel_for, which on the host also waits.
template <class Space, class Kernel>
void for_each_position(const Space& space, const char* label, std::int64_t count,
                       const Kernel& kernel) {
  if constexpr (runs_on_host<Space>) {
    constexpr std::int64_t batch = 256;
    detail::run_on_threads(space, label, (count + batch - 1) / batch, [&](std::int64_t number) {
      const std::int64_t end = std::min(count, (number + 1) * batch);
      for (std::int64_t position = number * batch; position < end; ++position) kernel(position);
    });
  } else {
    Kokkos::parallel_for(label, long_range<Space>(space, 0, count), kernel);
  }
}

}  // namespace floatomic::detail
