// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

// HIP spells CUDA's runtime with another prefix.
#if defined(__HIP__)
#include <hip/hip_runtime.h>
#define FLOATOMIC_RUNTIME(name) hip##name
#else
#include <cuda_runtime.h>
#define FLOATOMIC_RUNTIME(name) cuda##name
#endif

namespace floatomic::detail {

// Events on a stream. Each function says whether it worked.
struct gpu_events {
  using event = FLOATOMIC_RUNTIME(Event_t);
  using stream_type = FLOATOMIC_RUNTIME(Stream_t);
  static constexpr auto success = FLOATOMIC_RUNTIME(Success);

  static bool create(event& made) { return FLOATOMIC_RUNTIME(EventCreate)(&made) == success; }
  static bool destroy(event made) { return FLOATOMIC_RUNTIME(EventDestroy)(made) == success; }
  static bool record(event made, stream_type stream) {
    return FLOATOMIC_RUNTIME(EventRecord)(made, stream) == success;
  }

  // A stream that is being captured into a graph runs nothing, and allows no questions about
  // events.
  static bool is_running(stream_type stream) {
    auto status = FLOATOMIC_RUNTIME(StreamCaptureStatusNone);
    return FLOATOMIC_RUNTIME(StreamIsCapturing)(stream, &status) == success &&
           status == FLOATOMIC_RUNTIME(StreamCaptureStatusNone);
  }

  // It does not wait.
  static bool read(float& milliseconds, event start, event stop) {
    const auto answer = FLOATOMIC_RUNTIME(EventElapsedTime)(&milliseconds, start, stop);
    if (answer == FLOATOMIC_RUNTIME(ErrorNotReady))
      static_cast<void>(FLOATOMIC_RUNTIME(GetLastError)());  // That is no error.
    return answer == success;
  }
};

}  // namespace floatomic::detail

#undef FLOATOMIC_RUNTIME
