// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_Core.hpp>
#include <floatomic/backends/cuda/events.hpp>

#include <optional>

// Times work on an execution space's stream, and never waits for it. For CUDA and HIP.
namespace floatomic::detail {

#if defined(KOKKOS_ENABLE_CUDA)
template <class Space>
auto stream_of(const Space& space) -> decltype(space.cuda_stream()) {
  static_cast<void>(cudaSetDevice(space.cuda_device()));  // As Kokkos does before each call.
  return space.cuda_stream();
}
#elif defined(KOKKOS_ENABLE_HIP)
template <class Space>
auto stream_of(const Space& space) -> decltype(space.hip_stream()) {
  static_cast<void>(hipSetDevice(space.hip_device()));
  return space.hip_stream();
}
#endif

template <class Space>
class stopwatch {
 public:
  stopwatch() = default;
  stopwatch(const stopwatch&) = delete;
  void operator=(const stopwatch&) = delete;
  ~stopwatch() {
    for (const gpu_events::event made : {start_, stop_}) {
      if (made != nullptr) gpu_events::destroy(made);
    }
  }

  bool works_on(const Space& space) const { return gpu_events::is_running(stream_of(space)); }
  bool start(const Space& space) { return mark(start_, space); }
  bool stop(const Space& space) { return mark(stop_, space); }

  // Nothing, until the work is done.
  std::optional<double> seconds() const {
    float milliseconds = 0;
    if (!gpu_events::read(milliseconds, start_, stop_)) return {};
    return milliseconds * 1e-3;
  }

 private:
  static bool mark(gpu_events::event& event, const Space& space) {
    const auto stream = detail::stream_of(space);
    return (event != nullptr || gpu_events::create(event)) && gpu_events::record(event, stream);
  }

  gpu_events::event start_ = nullptr, stop_ = nullptr;
};

}  // namespace floatomic::detail
