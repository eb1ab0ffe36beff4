// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/enrol.hpp"

#if defined(GPU_API)
#include <algorithm>

namespace core {
namespace {

void* allocate(memory where, std::size_t size) {
  void* bytes = nullptr;
  if (where == memory::managed) {
    gpu::check(GPU_API(MallocManaged)(&bytes, size));
  } else if (where == memory::pinned) {
#if defined(__HIP__)
    gpu::check(hipHostMalloc(&bytes, size));
#else
    gpu::check(cudaMallocHost(&bytes, size));
#endif
  } else {
    gpu::check(GPU_API(Malloc)(&bytes, size));
  }
  return bytes;
}

void release(memory where, void* bytes) {
#if defined(__HIP__)
  gpu::check(where == memory::pinned ? hipHostFree(bytes) : hipFree(bytes));
#else
  gpu::check(where == memory::pinned ? cudaFreeHost(bytes) : cudaFree(bytes));
#endif
}

}  // namespace

void launch(job& work, void (*kernel)(job*)) {
  const auto threads = static_cast<unsigned>(std::min(work.threads, work.step_count));
  // 5 x 45 threads end in a partial warp, and no row starts a warp.
  const dim3 block = threads == 1 ? dim3(1, 1) : dim3(5, 45);
  const unsigned per_block = block.x * block.y;
  const unsigned blocks = work.one_block ? 1 : (threads + per_block - 1) / per_block;

  void* const bytes = allocate(work.where, work.size);
  gpu::check(GPU_API(Memcpy)(bytes, &work, work.size, GPU_API(MemcpyDefault)));
  kernel<<<blocks, block, work.scratch_bytes()>>>(static_cast<job*>(bytes));
  gpu::finish();
  gpu::check(GPU_API(Memcpy)(&work, bytes, work.size, GPU_API(MemcpyDefault)));
  release(work.where, bytes);
}

}  // namespace core
#endif
