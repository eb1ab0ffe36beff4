// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// As a compiler's pass for a device that has no back end. It also defines the host's macros.
#define __SPIR__ 1  // NOLINT(bugprone-reserved-identifier)

#include <floatomic/atomic.hpp>

// Parsed in that pass, but never emitted for the device.
inline void on_host(float* cell) { floatomic::atomic_add(cell, 1); }

#if defined(IN_KERNEL)  // no back end serves this processor
float in_kernel(const float* cell) { return floatomic::atomic_load(cell); }
#elif defined(REMEDIES)
inline float load_on_host(const float* cell) { return floatomic::atomic_load(cell); }
#endif
