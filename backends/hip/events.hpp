// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <hip/hip_runtime.h>

namespace floatomic::detail {

// Events on a stream. Each function says whether it worked.
struct hip_events {
  using event = hipEvent_t;

  static bool create(event& made) { return hipEventCreate(&made) == hipSuccess; }
  static bool destroy(event made) { return hipEventDestroy(made) == hipSuccess; }
  static bool record(event made, hipStream_t stream) {
    return hipEventRecord(made, stream) == hipSuccess;
  }

  // A stream that is being captured into a graph runs nothing, and allows no questions about
  // events.
  static bool is_running(hipStream_t stream) {
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    return hipStreamIsCapturing(stream, &status) == hipSuccess &&
           status == hipStreamCaptureStatusNone;
  }

  // It does not wait.
  static bool read(float& milliseconds, event start, event stop) {
    const hipError_t answer = hipEventElapsedTime(&milliseconds, start, stop);
    if (answer == hipErrorNotReady) static_cast<void>(hipGetLastError());  // That is no error.
    return answer == hipSuccess;
  }
};

}  // namespace floatomic::detail
