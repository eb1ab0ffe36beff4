// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// nvcc warns of an atomic on the stack, and of a vector atomic on shared memory, where it can see
// the variable. The library never runs one there, so this must build with warnings as errors.

#include <floatomic/atomic.hpp>

namespace fa = floatomic;

struct alignas(8) pair {
  float x, y;
};

template <class Policy, class T>
__device__ void make_calls(T* cell, T* x) {
  fa::atomic_add(cell, x[0], Policy{});
  fa::atomic_max(cell, x[1], Policy{});
  x[2] = fa::atomic_fetch_add(cell, x[2], Policy{});
  x[3] = fa::atomic_exchange(cell, x[3], Policy{});
  fa::atomic_store(cell, x[4], Policy{});
  x[5] = fa::atomic_load(cell, Policy{});
}

template <class Backend, class T>
__global__ void kernel(T* x) {
  T on_stack = x[6];
  __shared__ T in_scratch;
  make_calls<fa::policy<Backend>>(&on_stack, x);
  make_calls<fa::policy<Backend>>(&in_scratch, x);
}

template __global__ void kernel<fa::backend::ptx>(float*);
template __global__ void kernel<fa::backend::ptx>(pair*);
template __global__ void kernel<fa::backend::cuda>(float*);
template __global__ void kernel<fa::backend::cuda>(pair*);
