// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/backends/cuda/warp_instructions.hpp>
#include <floatomic/detail/base/primitives.hpp>

#if defined(FLOATOMIC_PASS_NVIDIA)
namespace floatomic::detail {

// Guesses from the low words of the lanes' addresses. A wrong one costs only time. No lane can
// leave in the middle of one of these functions, so the bare mask is safe here, and needs no
// checks.
class warp : public warp_instructions {
#if __CUDA_ARCH__ >= 700
 public:
  // Whether many lanes share cells; a few duplicates are cheaper left to the memory system.
  // A short period puts several lanes on the last one's cell. Runs, and random cells of a small
  // array, put many on their neighbour's cell or a little below it.
  static FLOATOMIC_DEVICE bool glance(const void* cell, unsigned size, bool is_eager) {
    const mask lanes = __activemask();
    const std::uint32_t word = low_word(cell), reach = is_eager || !reduces ? 0 : 64 * size;
    const mask close = ballot(lanes, __shfl_up_sync(lanes, word, 1) - word <= reach) & lanes << 1;
    if (__popc(ballot(lanes, word == shuffle(lanes, word, highest(lanes)))) > 2) return true;
    if (is_eager) return close != 0;
    // Cells may be close and yet differ, as when reversed or permuted.
    return 3 * __popc(close) > __popc(lanes) &&
           4 * fewest_cells(lanes, word, size) <= 3 * __popc(lanes);
  }

  // Callers vote on the answer, so all 32 lanes must be here to get any but `unknown`.
  static FLOATOMIC_DEVICE spread survey(const void* cell) {
    if (__activemask() != ~0U) return spread::unknown;
    const std::uint32_t word = low_word(cell), previous = __shfl_up_sync(~0U, word, 1);
    if (ballot(~0U, word - previous > cache_bytes) == 0) {
      return ballot(~0U, word == previous) == 1 ? spread::one_each : spread::runs;
    }
    return are_far_apart(~0U, word, previous) ? spread::scattered : spread::unknown;
  }

  // Whether the cells may be few, and wanted by many warps. A cell that all lanes share may be.
  // Sorted ones are not, nor scattered ones that all differ, nor a permutation.
  static FLOATOMIC_DEVICE bool looks_crowded(const void* cell, unsigned size) {
    const mask lanes = __activemask(), below = lanes & ((1U << id()) - 1);
    const std::uint32_t word = low_word(cell);
    const std::uint32_t previous = shuffle(lanes, word, below != 0 ? highest(below) : id());
    const bool ascends = ballot(lanes, word > previous) != 0;
    const bool descends = ballot(lanes, word < previous) != 0;
    if (!ascends || !descends) return ascends == descends && __popc(lanes) > 1;
    if (!are_far_apart(lanes, word, previous)) return fewest_cells(lanes, word, size) < 32;
    return ballot(lanes, __popc(match(lanes, word)) > 1) != 0;
  }

 private:
  static constexpr std::uint32_t cache_bytes = 256 << 10;  // A block's.

  static FLOATOMIC_DEVICE std::uint32_t low_word(const void* cell) {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(cell));
  }

  static FLOATOMIC_DEVICE bool are_far_apart(mask lanes, std::uint32_t word, std::uint32_t other) {
    return ballot(lanes, word - other + cache_bytes > 2 * cache_bytes) != 0;
  }

  // A lower bound on the different cells: how many of 32 residues their numbers have.
  static FLOATOMIC_DEVICE int fewest_cells([[maybe_unused]] mask lanes,
                                           [[maybe_unused]] std::uint32_t word,
                                           [[maybe_unused]] unsigned size) {
#if __CUDA_ARCH__ >= 800
    return __popc(bitwise_or(lanes, 1U << word / size % 32));
#else
    return 1;
#endif
  }
#endif
};

}  // namespace floatomic::detail
#endif
