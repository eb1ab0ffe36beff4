// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "gpu_runtime.hpp"

#if defined(FLOATOMIC_HAS_KOKKOS)
#include <floatomic/kokkos.hpp>
#endif
#include <floatomic/atomic.hpp>

#include <string>
#include <vector>

// Memory, kernels and a clock: Kokkos' default execution space, or plain CUDA or HIP without it.
namespace bench {

#if defined(GPU_API)
constexpr bool on_gpu = true;
#else
constexpr bool on_gpu = false;
#endif

#if defined(FLOATOMIC_HAS_KOKKOS)
template <class T>
class buffer {
 public:
  explicit buffer(std::size_t size)
      : view_(Kokkos::ViewAllocateWithoutInitializing("buffer"), size) {}
  T* data() const { return view_.data(); }
  T front() const {
    T first;
    Kokkos::deep_copy(first, Kokkos::subview(view_, 0));
    return first;
  }

 private:
  Kokkos::View<T*> view_;
};

template <class Body>
void for_each(int count, const Body& body) {
  Kokkos::parallel_for("bench", count, body);
}
#else
template <class T>
class buffer : public gpu::array<T> {
 public:
  explicit buffer(std::size_t size) : gpu::array<T>(std::vector<T>(size)) {}
  T front() const { return this->read().front(); }
};

template <class Body>
__global__ void for_each_kernel(int count, Body body) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) body(i);
}

template <class Body>
void for_each(int count, const Body& body) {
  for_each_kernel<<<static_cast<unsigned>(count + 127) / 128, 128>>>(count, body);
}
#endif

#if defined(GPU_API)
inline GPU_API(Stream_t) stream() {
#if defined(KOKKOS_ENABLE_CUDA)
  return Kokkos::DefaultExecutionSpace().cuda_stream();
#elif defined(KOKKOS_ENABLE_HIP)
  return Kokkos::DefaultExecutionSpace().hip_stream();
#else
  return nullptr;
#endif
}

template <class Launch>
double seconds_of(const Launch& launch) {
  GPU_API(Event_t) start, stop;
  gpu::check(GPU_API(EventCreate)(&start));
  gpu::check(GPU_API(EventCreate)(&stop));
  gpu::check(GPU_API(EventRecord)(start, stream()));
  launch();
  gpu::check(GPU_API(EventRecord)(stop, stream()));
  gpu::finish();
  float milliseconds = 0;
  gpu::check(GPU_API(EventElapsedTime)(&milliseconds, start, stop));
  gpu::check(GPU_API(EventDestroy)(start));
  gpu::check(GPU_API(EventDestroy)(stop));
  return milliseconds * 1e-3;
}

inline std::string device_name() { return gpu::name(); }
#else
template <class Launch>
double seconds_of(const Launch& launch) {
  Kokkos::fence();
  const Kokkos::Timer timer;
  launch();
  Kokkos::fence();
  return timer.seconds();
}

inline std::string device_name() {
  const Kokkos::DefaultExecutionSpace space;
  return std::to_string(space.concurrency()) + " " + space.name() + " threads";
}
#endif

FLOATOMIC_FUNCTION unsigned hash(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

}  // namespace bench
