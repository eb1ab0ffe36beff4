// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/backends/cuda/warp_instructions.hpp>
#include <floatomic/detail/base/primitives.hpp>

namespace floatomic::detail {

// Folding, sampling and waiting each pay only for some patterns of addresses. These functions guess
// the pattern from the low words of the lanes' addresses, in a few instructions. A wrong guess
// costs only time.
//
// Each reads a mask once, or is given one, and branches only on that mask and on votes, so all
// lanes of the mask run the same warp instructions. That holds even for lanes with different
// arguments, which can meet here in code that is not inlined. An answer is shared only by the
// lanes of that one mask: the lanes that run together a moment later may hold different ones.
//
// Warp has the instructions of warp_instructions.hpp; a test supplies simulated ones.
template <class Warp>
class guessing_warp : public Warp {
 public:
  using mask = typename Warp::mask;

  // Whether many lanes share cells or, if IsEager, any do. A few duplicates are cheaper left to the
  // memory system. A short period puts several lanes on the last one's cell. Runs, and random cells
  // of a small array, put many on their neighbour's cell or a little below it.
  template <bool IsEager>
  static FLOATOMIC_FUNCTION bool glance(const void* cell, unsigned size) {
    return detail::with_active_lanes<Warp>([=](mask lanes) {
      const std::uint32_t word = low_word(cell), reach = IsEager || !Warp::reduces ? 0 : 64 * size;
      const mask close =
          Warp::ballot(lanes, Warp::shuffle_up(lanes, word) - word <= reach) & lanes << 1;
      const std::uint32_t last = Warp::shuffle(lanes, word, Warp::highest(lanes));
      if (Warp::count(Warp::ballot(lanes, word == last)) > 2) return true;
      if constexpr (IsEager) {
        return close != 0;
      } else {
        // Cells may be close and yet differ, as when reversed or permuted.
        return 3 * Warp::count(close) > Warp::count(lanes) &&
               4 * fewest_cells(lanes, word, size) <= 3 * Warp::count(lanes);
      }
    });
  }

  // Whether ten lanes share the cell of one near the middle. Memory takes a turn for each lane on
  // the busiest cell, and ten turns of an integer instruction last as long as a fold.
  static FLOATOMIC_FUNCTION bool ten_share(const void* cell) {
    return detail::with_active_lanes<Warp>([=](mask lanes) {
      const std::uint32_t word = low_word(cell), probe = Warp::shuffle(lanes, word, middle(lanes));
      return Warp::count(Warp::ballot(lanes, word == probe)) >= 10;
    });
  }

  // Whether other warps seem to want the same cells: most lanes share one, or they are unsorted and
  // within the reach of a cache. It is rougher and quicker than looks_crowded.
  static FLOATOMIC_FUNCTION bool looks_hot(const void* cell) {
    return detail::with_active_lanes<Warp>([=](mask lanes) {
      const int probe = middle(lanes);
      const std::uint32_t offset = low_word(cell) - Warp::shuffle(lanes, low_word(cell), probe);
      const mask others = Warp::ballot(lanes, offset != 0), earlier = others & ((1U << probe) - 1);
      const mask above = Warp::ballot(lanes, offset - 1 < 1U << 31);
      const int sharing = Warp::count(lanes ^ others);
      if (8 * sharing >= 5 * Warp::count(lanes)) return sharing > 1;
      const bool is_sorted = above == earlier || above == (others ^ earlier);
      return !is_sorted && Warp::ballot(lanes, offset + cache_bytes > 2 * cache_bytes) == 0;
    });
  }

  // Whether the lanes seem to have fewer than half as many cells, wherever those lie. They throw
  // hashes of their cells into 32 bins, of which 32 different cells would fill about 20.
  static FLOATOMIC_FUNCTION bool repeat_often([[maybe_unused]] mask lanes,
                                              [[maybe_unused]] std::uint32_t word) {
    if constexpr (Warp::reduces) {
      const std::uint32_t bin = word * 0x9e3779b1U >> 27;
      return 32 * Warp::count(Warp::bitwise_or(lanes, 1U << bin)) <= 13 * Warp::count(lanes);
    } else {
      return true;
    }
  }

  // Whether memory would serve a full warp's adds sooner than the lanes could fold them: they run
  // along a few dense streams, as over the faces of a mesh, with at most three lanes on a cell.
  // Six lanes on, up to three streams that take turns are each back at their own.
  static FLOATOMIC_FUNCTION bool run_densely(std::uint32_t word, unsigned size) {
    const std::uint32_t advance = word - Warp::shuffle(all, word, Warp::id() - 6);
    if (Warp::count(Warp::ballot(all, 2 * size <= advance && advance <= 16)) < 20) return false;
    return Warp::ballot(all, word == Warp::shuffle(all, word, Warp::id() - 3)) == 0;
  }

  // How to look for unsorted duplicates before a native add, if at all. A match is quick on a few
  // different cells, and slower than memory itself on many. Votes take less time than memory needs
  // for a full warp's cells, or for rows, if those are far apart. A few lines it serves at once,
  // unless the cells are so few that other warps probably want them too.
  static FLOATOMIC_FUNCTION sorting how_to_sort(mask lanes, std::uint32_t word,
                                                std::uint32_t neighbours_word, unsigned size,
                                                bool is_row) {
    // This case is asked about first, as memory is quickest at it and any delay shows.
    const bool are_close = !are_apart(lanes, word, neighbours_word, 32 * size);
    if (are_close && 4 * fewest_cells(lanes, word, size) > 3 * Warp::count(lanes))
      return sorting::none;
    if (Warp::reduces && repeat_often(lanes, word)) return sorting::by_match;
    if (lanes != all && !is_row) return sorting::none;
    const bool pays = are_close || are_apart(lanes, word, neighbours_word, 256 * size);
    return pays ? sorting::by_votes : sorting::none;
  }

  // Any answer but `unknown` is given to all 32 lanes at once, so they may go on to vote together.
  static FLOATOMIC_FUNCTION spread survey(const void* cell) {
    if (Warp::active() != all) return spread::unknown;
    const std::uint32_t word = low_word(cell), previous = Warp::shuffle_up(all, word);
    if (Warp::ballot(all, word - previous > cache_bytes) == 0) {
      return Warp::ballot(all, word == previous) == 1 ? spread::one_each : spread::runs;
    }
    return are_apart(all, word, previous, cache_bytes) ? spread::scattered : spread::unknown;
  }

  // Whether the cells may be few, and wanted by many warps. A cell that all lanes share may be.
  // Sorted ones are not, nor scattered ones that all differ, nor a permutation.
  static FLOATOMIC_FUNCTION bool looks_crowded(const void* cell, unsigned size) {
    const mask lanes = Warp::active(), below = lanes & ((1U << Warp::id()) - 1);
    const std::uint32_t word = low_word(cell);
    const int nearest = Warp::highest(below | 1U), own = Warp::id();
    const std::uint32_t previous = Warp::shuffle(lanes, word, below != 0 ? nearest : own);
    const bool ascends = Warp::ballot(lanes, word > previous) != 0;
    const bool descends = Warp::ballot(lanes, word < previous) != 0;
    if (!ascends || !descends) return ascends == descends && Warp::count(lanes) > 1;
    if (!are_apart(lanes, word, previous, cache_bytes)) return fewest_cells(lanes, word, size) < 32;
    return Warp::ballot(lanes, Warp::count(Warp::match(lanes, word)) > 1) != 0;
  }

 private:
  static constexpr mask all = ~mask{0};
  static constexpr std::uint32_t cache_bytes = 256 << 10;  // A multiprocessor's L1 cache.

  static FLOATOMIC_FUNCTION int middle(mask lanes) {
    const mask lower = lanes & 0x1ffffU;
    return Warp::highest(lower != 0 ? lower : lanes);
  }

  static FLOATOMIC_FUNCTION std::uint32_t low_word(const void* cell) {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(cell));
  }

  static FLOATOMIC_FUNCTION bool are_apart(mask lanes, std::uint32_t word, std::uint32_t other,
                                           std::uint32_t bytes) {
    return Warp::ballot(lanes, word - other + bytes > 2 * bytes) != 0;
  }

  // A lower bound on the different cells: how many of 32 residues their numbers have.
  static FLOATOMIC_FUNCTION int fewest_cells([[maybe_unused]] mask lanes,
                                             [[maybe_unused]] std::uint32_t word,
                                             [[maybe_unused]] unsigned size) {
    if constexpr (Warp::reduces) {
      return Warp::count(Warp::bitwise_or(lanes, 1U << word / size % 32));
    } else {
      return 1;
    }
  }
};

#if defined(FLOATOMIC_PASS_NVIDIA)
using warp = guessing_warp<warp_instructions>;
#endif

}  // namespace floatomic::detail
