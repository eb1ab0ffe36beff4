// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/options.hpp>
#include <floatomic/detail/scatter/senders/sending.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// What a launch knows about a kernel, and the plan that planner.hpp makes from that.
namespace floatomic::detail {

// What the GPU offers to one kernel.
struct gpu_facts {
  int most_threads = 0;           // In a block of ours. 0 if the kernel cannot run in those.
  std::size_t block_scratch = 0;  // The most bytes that a block may ask for.
  int processors = 1;
  int processor_threads = 0;  // How many threads of this kernel a processor runs at once.
  std::size_t processor_scratch = 0;
  // Whether it is compiled once for each sender, direct too. Only that for tiles has rounds then.
  bool has_kernel_for_each = false;

  // How many blocks a processor's scratch memory holds.
  std::size_t blocks_by_scratch(std::size_t scratch_bytes) const {
    constexpr std::size_t reserved_bytes = 1 << 10;  // For each block, by the driver.
    return processor_scratch / (scratch_bytes + reserved_bytes);
  }

  int resident_blocks(int threads, std::size_t scratch_bytes) const {
    const std::size_t by_scratch = blocks_by_scratch(scratch_bytes);
    const auto by_threads = static_cast<std::size_t>(processor_threads / threads);
    return processors *
           static_cast<int>(std::max<std::size_t>(1, std::min(by_scratch, by_threads)));
  }
};

// An array whose updates could have a sender. It counts in numbers, of which a struct has several.
struct sent_array {
  const void* data = nullptr;
  const void* type = nullptr;  // Any address that stands for its accumulator and rank.
  std::size_t span = 0, number_bytes = 0, cell_bytes = 1, line_words = 0;
  std::size_t copy_bytes = 0;  // 0 if it cannot have a copy.
  std::size_t row = 1;         // The numbers along its last index.
  bool is_row_major = true;
  bool is_binned = false;  // Whether it holds a reproducible sum.
  bool may_wait = true;    // Whether its updates need only land by the end of the kernel.
  scatter_options options;
};

struct kernel_facts {
  sent_array arrays[most_sent_arrays];
  int array_count = 0;
  std::int64_t points = 0;
  gpu_facts gpu;
  // In a team kernel, whose blocks are the user's. Each thread counts as a point.
  int team_threads = 0;
};

struct kernel_plan {
  block_plan blocks;  // Its parts are in the order of the arrays.
  std::uint32_t copies[most_sent_arrays] = {};
  bool is_whole[most_sent_arrays] = {};  // In its tile.
  std::size_t copied_bytes = 0;
  int served = 0;  // How many arrays go the way that was planned.
};

}  // namespace floatomic::detail
