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
  using range = Kokkos::RangePolicy<Space>;  // Most files have compiled this one already.
  Kokkos::parallel_for(label, range(space, 0, static_cast<typename range::index_type>(count)), run);
  space.fence();
}

// A GPU takes longer to start a thread than to fill or read a cell, so each thread takes several.
template <class Kernel>
struct in_strides {
  static constexpr std::int64_t most_threads = 1 << 20;
  std::int64_t count;
  Kernel kernel;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    for (; position < count; position += most_threads) kernel(position);
  }
};

// Kokkos::parallel_for, which on the host also waits.
template <class Space, class Kernel>
__attribute__((noinline)) void for_each_position(const Space& space, const char* label,
                                                 std::int64_t count, const Kernel& kernel) {
  if constexpr (runs_on_host<Space>) {
    constexpr std::int64_t batch = 256;
    detail::run_on_threads(space, label, (count + batch - 1) / batch, [&](std::int64_t number) {
      const std::int64_t end = std::min(count, (number + 1) * batch);
      for (std::int64_t position = number * batch; position < end; ++position) kernel(position);
    });
  } else {
    const in_strides<Kernel> strided{count, kernel};
    Kokkos::parallel_for(label, long_range<Space>(space, 0, std::min(count, strided.most_threads)),
                         strided);
  }
}

}  // namespace floatomic::detail
