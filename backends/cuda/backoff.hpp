// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/backends/cuda/warp.hpp>

#if defined(FLOATOMIC_PASS_NVIDIA) && __CUDA_ARCH__ >= 700
namespace floatomic::detail {

// Requests for a hot cell queue up, and every value is stale by the time it arrives. A thread sees
// the queue in how long its own request took, and sleeps in proportion. The figures are an H100's.
class queue_backoff {
 public:
  // Meanwhile a better value usually arrives, and the update is not needed. A read may also be slow
  // because all of memory is busy, and then nothing arrives.
  FLOATOMIC_DEVICE bool after_read(const void* cell, unsigned size) {
    const unsigned cycles = now() - start_;
    if (cycles < slow_read_cycles || ++tries_ > most_naps || !warp::looks_crowded(cell, size))
      return false;
    __nanosleep(cycles);
    start_ = now();
    return true;
  }

  FLOATOMIC_DEVICE bool after_failure() {
    const unsigned cycles = now() - start_;
    const bool waits = ++tries_ >= patient_failures && cycles >= slow_cas_cycles;
    // The hashed clock spreads the sleepers over the window.
    if (waits)
      __nanosleep(__umulhi(start_ * 0x9e3779b9U, min(cycles, longest_cycles) * cas_factor));
    start_ = now();
    return waits;
  }

 private:
  static constexpr unsigned slow_read_cycles = 1200, most_naps = 3;
  static constexpr unsigned slow_cas_cycles = 1500, cas_factor = 8, patient_failures = 8;
  static constexpr unsigned longest_cycles = 1000000 / cas_factor;  // A sleep ends after 1 ms.

  static FLOATOMIC_DEVICE unsigned now() { return static_cast<unsigned>(clock()); }

  unsigned start_ = now();
  unsigned tries_ = 0;
};

}  // namespace floatomic::detail
#endif
