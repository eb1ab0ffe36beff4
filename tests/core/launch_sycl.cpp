// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/enrol.hpp"

#include <algorithm>

void core::launch(job& work,
                  void (*submit)(sycl::handler&, sycl::nd_range<2>, job*, scratch_accessor)) {
  const auto threads = static_cast<std::size_t>(std::min(work.threads, work.step_count));
  // A row of 75 fills a sub-group of any size, and ends in a partial one.
  const sycl::range<2> group = threads == 1 ? sycl::range<2>(1, 1) : sycl::range<2>(3, 75);
  const std::size_t groups = work.one_block ? 1 : (threads + group.size() - 1) / group.size();
  const sycl::usm::alloc kind = work.where == memory::managed  ? sycl::usm::alloc::shared
                                : work.where == memory::pinned ? sycl::usm::alloc::host
                                                               : sycl::usm::alloc::device;

  sycl::queue& queue = gpu::queue();
  void* const bytes = sycl::aligned_alloc(alignof(job), work.size, queue, kind);
  queue.memcpy(bytes, &work, work.size);
  queue.submit([&](sycl::handler& handler) {
    submit(handler, {{groups * group[0], group[1]}, group}, static_cast<job*>(bytes),
           scratch_accessor(work.scratch_bytes() + 1, handler));
  });
  gpu::finish();
  queue.memcpy(&work, bytes, work.size).wait_and_throw();
  sycl::free(bytes, queue);
}
