// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Each case must give one error, which holds the text beside its name. Below it stands what that
// error advises, which must build.

#include <floatomic/atomic.hpp>

namespace fa = floatomic;

struct wide {
  double x, y;
};

// The host has a 16-byte CAS, whatever the GPU lacks.
wide on_host(wide* cell) { return fa::atomic_fetch_add(cell, {1, 2}); }

__global__ void kernel(wide* cell) {
#if defined(WHOLE_16_BYTES)  // no_16_byte_cas_build_for_sm_90_or_use_per_member
  cell[1] = fa::atomic_fetch_add(cell, {1, 2});
#elif defined(REMEDIES)
  fa::atomic_add(cell, {1, 2});
  cell[1] = fa::atomic_fetch_add(cell, {1, 2}, fa::policy<fa::per_member>{});
#endif

#if defined(LOAD_16_BYTES)  // no_16_byte_cas_build_for_sm_90_or_use_per_member
  cell[1] = fa::atomic_load(cell);
#elif defined(REMEDIES)
  cell[1] = fa::atomic_load(cell, fa::policy<fa::per_member>{});
#endif

#if defined(FOREIGN_BACKEND)  // this back end cannot serve the GPU
  fa::atomic_add(&cell->x, 1, fa::policy<fa::backend::hip>{});
#elif defined(REMEDIES)
  fa::atomic_add(&cell->x, 1, fa::policy<fa::backend::cuda>{});
#endif

#if defined(MISUSE_IN_KERNEL)  // bitwise operations are for integers
  fa::atomic_or(&cell->x, 1);
#elif defined(REMEDIES)
  fa::atomic_or(reinterpret_cast<int*>(cell), 1);
#endif
}
