// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/row_cache.hpp>
#include <floatomic/detail/update/row_gatherer.hpp>
#include <floatomic/kokkos/scatter/host/reserved_memory.hpp>
#include <floatomic/kokkos/scatter_options.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

// Every choice of a scatter's method, as pure functions of sizes and counts. The figures come from
// the benchmarks, on an H100 and on 2 to 16 x86-64 cores.
namespace floatomic::detail {

struct target_facts {
  std::int64_t cells = 0;
  std::size_t cell_bytes = 0;
  std::size_t alignment = 1;
  std::int64_t span = 0;     // One more than the greatest offset.
  std::int64_t columns = 1;  // The last extent, if an accessor gathers rows along it.
  bool are_columns_adjacent = false;
  bool selects = false;        // A min or max, whose atomics are mostly reads.
  bool can_copy = false;       // Whether its type and its policy let updates be gathered first.
  bool can_copy_whole = true;  // If not, only in pages or a cache.
  std::int64_t row_cells = 1;  // That a call is taken to update together, as of a force.
  bool is_unshared = false;    // The policy promises that no two threads update one cell.
  bool needs_atomics = true;   // Even on one thread, as others may be using the target.
  scatter_method asked = scatter_method::automatic;
  std::optional<std::size_t> given_bound;
  // The cells of the pages that host threads touched in its last call, once for each thread.
  std::optional<std::int64_t> touched_before;

  bool is_automatic() const { return asked == scatter_method::automatic; }
  std::size_t bytes() const { return static_cast<std::size_t>(cells) * cell_bytes; }

  bool wants_copies() const {
    return can_copy && (is_automatic() ? !is_unshared
                                       : asked == scatter_method::private_copies ||
                                             asked == scatter_method::private_pages);
  }

  // By default there is room for a copy on each thread of an ordinary processor.
  std::size_t memory_bound() const {
    return given_bound.value_or(std::max(scatter_options{}.memory_bound, 32 * bytes()));
  }
};

// ---- Host threads -------------------------------------------------------------------------------

struct host_facts {
  int threads;
  bool is_one_thread;                 // For certain.
  std::optional<std::int64_t> calls;  // Of the functor. A team policy does not tell.
};

// Copying and merging a page costs about as much as this many atomic updates. Waiting that long
// for a page bounds the loss on both sides: on a page with few updates, and on one with many.
inline constexpr int updates_that_pay_for_a_page = 24;

// How the threads' whole copies get their memory.
inline reservation reservation_for(std::size_t bytes, int threads) {
  constexpr std::size_t mebibyte = 1 << 20;
  const auto count = static_cast<std::size_t>(threads);
  // A target that is made anew for each kernel would spend its time in page faults, which the
  // allocator spares a small block. Two copies take little more memory than their touched pages.
  if (bytes * count <= 32 * mebibyte && (bytes <= 2 * mebibyte || threads <= 2))
    return reservation::ordinary;
  // A thread's band ends inside a huge page on either side.
  return bytes >= count * 4 * mebibyte ? reservation::sparse_huge : reservation::sparse;
}

inline scatter_method choose_on_host(const target_facts& target, const host_facts& host) {
  const bool may_be_plain = target.is_automatic() || target.asked == scatter_method::plain;
  if (may_be_plain && host.is_one_thread && !target.needs_atomics) return scatter_method::plain;
  if (!target.wants_copies()) return scatter_method::atomics;

  const auto threads = static_cast<std::size_t>(host.threads);
  const auto fit = [&](std::size_t each) {
    return (each + 127) / 128 * 128 * threads <= target.memory_bound();
  };
  const bool copies_fit = fit(target.bytes());
  // Each thread needs its table, and some pages.
  const bool pages_fit =
      fit(static_cast<std::size_t>(target.cells) / 32 + 8192 * target.cell_bytes);
  if (!target.is_automatic()) {
    const bool fits = target.asked == scatter_method::private_copies ? copies_fit : pages_fit;
    return fits ? target.asked : scatter_method::atomics;
  }

  const std::int64_t all_cells = host.threads * target.cells;
  const bool are_small = reservation_for(target.bytes(), host.threads) == reservation::ordinary;
  // The copies of a min or max pay only if they are updated many times over.
  if (target.selects) {
    const bool pays = host.calls ? *host.calls >= 8 * all_cells : are_small || host.threads <= 2;
    return copies_fit && pays ? scatter_method::private_copies : scatter_method::atomics;
  }
  // Until a call has shown otherwise, every thread may touch every page. A bound that was given
  // must hold even if the input changes, but the default one need not.
  const std::int64_t touched = std::min(all_cells, target.touched_before.value_or(all_cells));
  const bool touched_fit =
      !target.given_bound &&
      static_cast<std::size_t>(touched) * target.cell_bytes <= target.memory_bound();
  // An atomic add costs at least as much as merging so many cells, in the cache or outside it. A
  // team policy is taken to update each cell.
  const std::int64_t cells_for_a_call = (are_small ? 32 : 16) * target.row_cells;
  const std::int64_t calls = host.calls.value_or(target.cells);
  if ((copies_fit || touched_fit) && calls >= touched / cells_for_a_call)
    return scatter_method::private_copies;
  // Pages have little to lose but the clearing and scanning of their tables.
  return pages_fit && calls >= target.cells / 256 ? scatter_method::private_pages
                                                  : scatter_method::atomics;
}

// ---- GPU blocks ---------------------------------------------------------------------------------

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

// One target's use of a block's scratch memory: copies, a cache, or neither.
struct block_use {
  int copies = 0;   // A power of 2.
  int padding = 0;  // Spare cells after each row of a copy: 0 or 1.
  cache_geometry cache;
  std::size_t first_byte = 0;

  scatter_method method() const {
    return copies > 0          ? scatter_method::private_copies
           : cache.entries > 0 ? scatter_method::private_pages
                               : scatter_method::atomics;
  }

  // Rounded up, so that the next target's cells are aligned.
  std::size_t bytes(const target_facts& target, std::size_t alignment) const {
    if (method() == scatter_method::atomics) return 0;
    const std::int64_t slots = target.cells + (padding > 0 ? target.cells / target.columns : 0);
    const std::size_t exact = copies > 0
                                  ? static_cast<std::size_t>(slots * copies) * target.cell_bytes
                                  : cache.bytes(target.cell_bytes);
    return (exact + alignment - 1) / alignment * alignment;
  }
};

template <std::size_t Targets>
struct block_plan {
  std::array<block_use, Targets> uses{};
  int threads = 0, blocks = 0;
  std::size_t alignment = 16;
  std::size_t scratch_bytes = 0;  // 0 if no target uses any. Otherwise it has room for aligning.

  bool has_cache() const {
    return std::any_of(uses.begin(), uses.end(),
                       [](const block_use& use) { return use.cache.entries > 0; });
  }
};

// Sizes alone say that a safe plan pays. A bold one pays on some inputs, and has to be tried.
enum class daring { safe, bold };

// Shares out a block's scratch memory: first whole copies, and then caches in what is left.
template <std::size_t Targets>
class block_planner {
 public:
  block_planner(const std::array<target_facts, Targets>& targets, const gpu_facts& gpu,
                std::int64_t calls, daring dares)
      : targets_(targets), gpu_(gpu), calls_(calls), is_bold_(dares == daring::bold) {
    for (const target_facts& target : targets)
      plan_.alignment = std::max(plan_.alignment, target.alignment);
    used_ = plan_.alignment;
    for (std::size_t i = 0; i < Targets; ++i) give_copy(i);
    for (std::size_t i = 0; i < Targets; ++i) improve_copy(i);
    plan_.threads = threads_for(used_);
    give_caches();
    lay_out();
  }

  const block_plan<Targets>& plan() const { return plan_; }

 private:
  // Scratch memory comes out of the L1 cache, which the kernel's own reads need.
  static constexpr std::size_t modest_bytes = 48 << 10;
  static constexpr std::size_t cache_bytes_a_thread = 96, row_cache_bytes_a_thread = 192;

  // Larger blocks flush fewer copies, but on skewed input they fight over each one. A block that
  // has a processor to itself needs all the threads that it can get.
  int threads_for(std::size_t bytes) const {
    if (2 * bytes > gpu_.processor_scratch) return gpu_.most_threads;
    // Blocks of up to 512 threads, that together use all the threads that the registers allow.
    const int blocks = std::max(2, (gpu_.processor_threads + 511) / 512);
    return std::min(std::max(32, gpu_.processor_threads / blocks / 32 * 32), gpu_.most_threads);
  }

  std::int64_t blocks_for(std::size_t bytes) const {
    const int threads = threads_for(bytes);
    return std::min<std::int64_t>(gpu_.resident_blocks(threads, bytes), calls_ / (2 * threads) + 1);
  }

  // Takes the new use if the block, and the target's bound, have room for it.
  bool try_use(std::size_t i, const block_use& use, std::size_t most_bytes) {
    const std::size_t own = use.bytes(targets_[i], plan_.alignment);
    const std::size_t total = used_ - plan_.uses[i].bytes(targets_[i], plan_.alignment) + own;
    if (total > std::min(most_bytes, gpu_.block_scratch) ||
        static_cast<std::size_t>(blocks_for(total)) * own > targets_[i].memory_bound()) {
      return false;
    }
    plan_.uses[i] = use;
    used_ = total;
    return true;
  }

  void give_copy(std::size_t i) {
    constexpr std::int64_t fewest_calls = 4096;
    const target_facts& target = targets_[i];
    if (!target.wants_copies() || !target.can_copy_whole ||
        target.asked == scatter_method::private_pages)
      return;
    block_use use;
    use.copies = 1;
    if (!target.is_automatic()) return void(try_use(i, use, gpu_.block_scratch));
    // A block flushes every cell, though in order, which is quicker than updates at random. But its
    // min or max must first learn what the target knows already, which takes many updates a cell.
    // A bold guess is that each call updates a whole row.
    const std::int64_t flushed = blocks_for(target.bytes()) * target.cells;
    const bool pays = target.selects ? 256 * flushed <= calls_
                                     : flushed / (is_bold_ ? target.columns + 1 : 1) <= 2 * calls_;
    if (pays && calls_ >= fewest_calls)
      try_use(i, use, is_bold_ ? gpu_.block_scratch : modest_bytes);
  }

  // Spreads the lanes over more cells or banks. A min or max mostly reads, and has no need.
  void improve_copy(std::size_t i) {
    constexpr std::size_t preferred_bytes = (16 << 10) / Targets;
    const target_facts& target = targets_[i];
    block_use use = plan_.uses[i];
    if (use.copies == 0 || target.selects || target.cells == 0) return;
    do {
      use.copies *= 2;
    } while (use.copies <= threads_for(used_) && use.bytes(target, 1) <= preferred_bytes &&
             try_use(i, use, modest_bytes));
    use = plan_.uses[i];
    use.padding = 1;
    if (use.copies == 1 && target.columns % 4 == 0) try_use(i, use, gpu_.block_scratch);
  }

  // A min or max reads first, and so has the L1 cache for its hot cells.
  bool wants_cache(std::size_t i) const {
    const target_facts& target = targets_[i];
    const bool is_asked = target.asked == scatter_method::private_pages ||
                          (target.is_automatic() && is_bold_ && !target.selects);
    return is_asked && target.wants_copies() && plan_.uses[i].copies == 0 &&
           target.span < cache_geometry::no_key;
  }

  void give_caches() {
    std::size_t askers = 0;
    for (std::size_t i = 0; i < Targets; ++i) askers += wants_cache(i) ? 1U : 0U;
    if (askers == 0 || used_ >= gpu_.block_scratch) return;
    const std::size_t threads = static_cast<std::size_t>(std::max(plan_.threads, 32));
    const std::size_t share =
        std::min(gpu_.block_scratch - used_, threads * row_cache_bytes_a_thread) / askers;
    for (std::size_t i = 0; i < Targets; ++i) {
      if (!wants_cache(i)) continue;
      const target_facts& target = targets_[i];
      block_use use;
      use.cache.width =
          static_cast<std::uint16_t>(std::clamp<std::int64_t>(target.columns, 1, widest_row));
      if (target.are_columns_adjacent) use.cache.shift = use.cache.width / 2;
      const std::size_t row_bytes = use.cache.width * target.cell_bytes;
      const std::size_t bytes =
          row_bytes > 8 ? share : std::min(share, threads * cache_bytes_a_thread);
      const std::size_t entries = (bytes - std::min(bytes, 2 * plan_.alignment)) / (row_bytes + 4);
      use.cache.entries = static_cast<std::uint32_t>(entries / 4 * 4);
      if (entries >= cache_geometry::fewest_entries) try_use(i, use, gpu_.block_scratch);
    }
  }

  void lay_out() {
    std::size_t next_byte = 0;
    bool has_copies = false;
    for (std::size_t i = 0; i < Targets; ++i) {
      plan_.uses[i].first_byte = next_byte;
      next_byte += plan_.uses[i].bytes(targets_[i], plan_.alignment);
      has_copies |= plan_.uses[i].copies > 0;
    }
    if (!has_copies && !plan_.has_cache()) return;
    plan_.scratch_bytes = used_;
    // A cache costs a block little, so there are two rounds of blocks, which evens out the work.
    const int rounds = has_copies ? 1 : 2;
    plan_.blocks = static_cast<int>(std::min<std::int64_t>(
        rounds * gpu_.resident_blocks(plan_.threads, used_), calls_ / (2 * plan_.threads) + 1));
  }

  const std::array<target_facts, Targets>& targets_;
  gpu_facts gpu_;
  std::int64_t calls_;
  bool is_bold_;
  block_plan<Targets> plan_;
  std::size_t used_ = 0;
};

// With fewer calls, a kernel is over before a bold plan could gain what it costs to try.
inline constexpr std::int64_t calls_worth_daring = 1 << 16;

}  // namespace floatomic::detail
