// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/options.hpp>
#include <floatomic/detail/scatter/senders/tile_layout.hpp>
#include <floatomic/detail/scatter/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// Shares out a GPU block's scratch memory among the arrays of a kernel, as a pure function of sizes
// and counts: first dense tiles, and then hashed ones in what is left.
namespace floatomic::detail {

// What the GPU offers to one kernel.
struct gpu_facts {
  int most_threads;           // In a block.
  std::size_t block_scratch;  // The most bytes that a block may ask for.
  int processors;
  int processor_threads;  // How many threads of this kernel a processor runs at once.
  std::size_t processor_scratch;

  int resident_blocks(int threads, std::size_t scratch_bytes) const {
    constexpr std::size_t reserved_bytes = 1 << 10;  // For each block, by the driver.
    const std::size_t by_scratch = processor_scratch / (scratch_bytes + reserved_bytes);
    const auto by_threads = static_cast<std::size_t>(processor_threads / threads);
    return processors *
           static_cast<int>(std::max<std::size_t>(1, std::min(by_scratch, by_threads)));
  }
};

// Sizes alone say that a certain plan pays. A speculative one pays on some inputs, and has to be
// tried.
enum class tiling { certain, speculative };

class tile_planner {
 public:
  tile_planner(const tile_request* requests, int count, const gpu_facts& gpu, std::int64_t calls,
               tiling kind)
      : requests_(requests), count_(count), gpu_(gpu), calls_(calls), kind_(kind) {
    for (int i = 0; i < count; ++i) give_dense(i);
    for (int i = 0; i < count; ++i) improve_dense(i);
    plan_.threads = threads_for(used_);
    give_hashed();
    lay_out();
  }

  const block_plan& plan() const { return plan_; }

 private:
  // A block that has a processor to itself needs all the threads that it can get.
  int threads_for(std::size_t bytes) const {
    if (2 * bytes > gpu_.processor_scratch) return gpu_.most_threads;
    // Blocks that together use all the threads that the registers allow.
    constexpr int largest = tuning::gpu::largest_shared_block;
    const int blocks = std::max(2, (gpu_.processor_threads + largest - 1) / largest);
    return std::min(std::max(32, gpu_.processor_threads / blocks / 32 * 32), gpu_.most_threads);
  }

  std::int64_t blocks_for(std::size_t bytes) const {
    const int threads = threads_for(bytes);
    return std::min<std::int64_t>(gpu_.resident_blocks(threads, bytes), calls_ / (2 * threads) + 1);
  }

  bool has_tile(int i) const { return tiles_[i].size > 0; }
  scatter_method asked(int i) const { return requests_[i].options.method; }

  // Takes the new tile if the block, and the array's bound, have room for it.
  bool try_tile(int i, const tile_layout& tile, std::size_t most_bytes) {
    const std::size_t total = used_ - (has_tile(i) ? tiles_[i].bytes() : 0) + tile.bytes();
    if (total > std::min(most_bytes, gpu_.block_scratch) ||
        static_cast<std::size_t>(blocks_for(total)) * tile.bytes() >
            requests_[i].options.memory_bound) {
      return false;
    }
    tiles_[i] = tile;
    used_ = total;
    return true;
  }

  void give_dense(int i) {
    const tile_request& request = requests_[i];
    if (static_cast<std::size_t>(request.span) > gpu_.block_scratch) return;
    tile_layout tile = request.layout;
    tile.size = static_cast<std::uint32_t>(request.span);
    tile.copies = 1;
    if (asked(i) == scatter_method::private_copies) try_tile(i, tile, gpu_.block_scratch);
    if (asked(i) != scatter_method::automatic || calls_ < tuning::gpu::calls_for_a_tile) return;
    // The speculation is that each call updates a whole row.
    const bool speculates = kind_ == tiling::speculative;
    const std::int64_t drained =
        blocks_for(tile.bytes()) * request.span / (speculates ? request.columns + 1 : 1);
    if (drained <= tuning::gpu::drained_cells_for_a_call * calls_)
      try_tile(i, tile, speculates ? gpu_.block_scratch : tuning::gpu::certain_scratch);
  }

  // Spreads the lanes over more copies, or else over more banks.
  void improve_dense(int i) {
    if (!has_tile(i)) return;
    const std::size_t wanted = tuning::gpu::scratch_for_more_copies / static_cast<unsigned>(count_);
    for (tile_layout tile = tiles_[i]; tile.copies < tuning::gpu::most_copies;) {
      tile.copies = static_cast<std::uint8_t>(2 * tile.copies);
      if (tile.slots() * tile.number_bytes() > wanted ||
          !try_tile(i, tile, tuning::gpu::certain_scratch))
        break;
    }
    tile_layout skewed = tiles_[i];
    if (skewed.copies > 1 || skewed.stride != 1 || requests_[i].columns % 4 != 0) return;
    skewed.shift = static_cast<std::uint8_t>(
        __builtin_ctzll(static_cast<unsigned long long>(requests_[i].columns)));
    try_tile(i, skewed, gpu_.block_scratch);
  }

  bool wants_hashed(int i) const {
    return !has_tile(i) &&
           (asked(i) == scatter_method::private_pages ||
            (asked(i) == scatter_method::automatic && kind_ == tiling::speculative));
  }

  void give_hashed() {
    std::size_t askers = 0;
    for (int i = 0; i < count_; ++i) askers += wants_hashed(i) ? 1U : 0U;
    if (askers == 0 || used_ >= gpu_.block_scratch) return;
    const auto threads = static_cast<std::size_t>(plan_.threads);
    const std::size_t share =
        std::min(gpu_.block_scratch - used_, threads * tuning::gpu::hashed_row_bytes_a_thread) /
        askers;
    for (int i = 0; i < count_; ++i) {
      if (!wants_hashed(i)) continue;
      tile_layout tile = requests_[i].layout;
      tile.shift = tile.stride == 1 ? tile.width / 2 : 0;
      const std::size_t row_bytes = tile.width * tile.number_bytes();
      const std::size_t bytes =
          row_bytes > 8 ? share : std::min(share, threads * tuning::gpu::hashed_bytes_a_thread);
      const std::size_t entries =
          (bytes - std::min(bytes, 2 * sizeof(tile_layout))) / (row_bytes + sizeof(tile.no_key));
      tile.size = static_cast<std::uint32_t>(entries / 4 * 4);
      if (entries >= fewest_tile_entries) try_tile(i, tile, gpu_.block_scratch);
    }
  }

  void lay_out() {
    std::size_t distance = 0;
    bool has_dense = false;
    for (int i = 0; i < count_; ++i) {
      if (!has_tile(i)) continue;
      tiles_[i].distance = static_cast<std::uint32_t>(distance += tiles_[i].bytes());
      plan_.tiles[plan_.tile_count++] = tiles_[i];
      (tiles_[i].is_dense() ? has_dense : plan_.has_hashed) = true;
    }
    if (plan_.tile_count == 0) return;
    plan_.scratch_bytes = static_cast<std::uint32_t>(used_);
    // A hashed tile costs a block little, so there are two waves of blocks, which evens out the
    // work.
    plan_.blocks = static_cast<int>(
        std::min<std::int64_t>((has_dense ? 1 : 2) * gpu_.resident_blocks(plan_.threads, used_),
                               calls_ / (2 * plan_.threads) + 1));
    const std::int64_t all_threads = std::int64_t{plan_.threads} * plan_.blocks;
    plan_.points = calls_;
    plan_.rounds = static_cast<int>((calls_ + all_threads - 1) / all_threads);
    // A hashed tile wants a block's points to be neighbours. Dense ones do not care, and so their
    // blocks take turns, which shares out a range whose points differ in cost.
    plan_.step = plan_.has_hashed ? plan_.threads : all_threads;
    plan_.spacing = plan_.has_hashed ? plan_.step * plan_.rounds : plan_.threads;
  }

  const tile_request* requests_;
  int count_;
  gpu_facts gpu_;
  std::int64_t calls_;
  tiling kind_;
  tile_layout tiles_[most_tiles];
  std::size_t used_ = alignof(tile_layout);  // The end of the scratch memory is rounded down.
  block_plan plan_;
};

}  // namespace floatomic::detail
