// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cuda_runtime.h>

namespace floatomic::detail {

// Events on a stream. Each function says whether it worked.
struct cuda_events {
  using event = cudaEvent_t;

  static bool create(event& made) { return cudaEventCreate(&made) == cudaSuccess; }
  static bool destroy(event made) { return cudaEventDestroy(made) == cudaSuccess; }
  static bool record(event made, cudaStream_t stream) {
    return cudaEventRecord(made, stream) == cudaSuccess;
  }

  // A stream that is being captured into a graph runs nothing, and allows no questions about
  // events.
  static bool is_running(cudaStream_t stream) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    return cudaStreamIsCapturing(stream, &status) == cudaSuccess &&
           status == cudaStreamCaptureStatusNone;
  }

  // It does not wait.
  static bool read(float& milliseconds, event start, event stop) {
    const cudaError_t answer = cudaEventElapsedTime(&milliseconds, start, stop);
    if (answer == cudaErrorNotReady) static_cast<void>(cudaGetLastError());  // That is no error.
    return answer == cudaSuccess;
  }
};

}  // namespace floatomic::detail
