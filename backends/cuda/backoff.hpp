// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/platform.hpp>

#if defined(FLOATOMIC_PASS_NVIDIA) && __CUDA_ARCH__ >= 700
namespace floatomic::detail {

// Requests for a hot cell queue up, and every value is stale by the time it arrives. A thread sees
// the queue in how long its own request took, and sleeps in proportion. The figures are an H100's.
class queue_backoff {
 public:
  // A failed CAS refreshes the block's cache, which then soon holds something newer still.
  static constexpr bool rereads = true;

  // Meanwhile a better value usually arrives, and the update is not needed.
  FLOATOMIC_DEVICE bool after_read() const {
    const unsigned cycles = now() - start_;
    if (cycles < slow_read_cycles) return false;
    __nanosleep(cycles);
    return true;
  }

  FLOATOMIC_DEVICE bool after_failure() {
    const unsigned cycles = now() - start_;
    const bool waits = ++failures_ >= patient_failures && cycles >= slow_cas_cycles;
    // The hashed clock spreads the sleepers over the window.
    if (waits)
      __nanosleep(__umulhi(start_ * 0x9e3779b9U, min(cycles, longest_cycles) * cas_factor));
    start_ = now();
    return waits;
  }

 private:
  static constexpr unsigned slow_read_cycles = 4000;
  static constexpr unsigned slow_cas_cycles = 1500, cas_factor = 32, patient_failures = 12;
  static constexpr unsigned longest_cycles = 1000000 / cas_factor;  // A sleep ends after 1 ms.

  static FLOATOMIC_DEVICE unsigned now() { return static_cast<unsigned>(clock()); }

  unsigned start_ = now();
  unsigned failures_ = 0;
};

}  // namespace floatomic::detail
#endif
