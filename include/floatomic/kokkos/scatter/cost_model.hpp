// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/reserved_memory.hpp>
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
  std::size_t alignment = 0;  // Of a block's copies.
  bool selects = false;       // A min or max, whose atomics are mostly reads.
  bool can_copy = false;      // Whether its type and its policy let updates be gathered first.
  bool is_unshared = false;   // The policy promises that no two threads update one cell.
  bool needs_atomics = true;  // Even on one thread, as others may be using the target.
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
  // A call, with its atomic adds, costs at least as much as merging so many cells, in the cache or
  // outside it. A team policy is taken to update each cell.
  const std::int64_t cells_for_a_call = are_small ? 32 : 16;
  const std::int64_t calls = host.calls.value_or(target.cells);
  if ((copies_fit || touched_fit) && calls >= touched / cells_for_a_call)
    return scatter_method::private_copies;
  // Pages have little to lose but the clearing and scanning of their tables.
  return pages_fit && calls >= target.cells / 256 ? scatter_method::private_pages
                                                  : scatter_method::atomics;
}

// ---- GPU blocks ---------------------------------------------------------------------------------

struct gpu_facts {
  std::int64_t calls;
  int resident_threads;
  std::size_t scratch_bytes;  // The most that a block may ask for.
};

template <std::size_t Targets>
struct block_plan {
  std::array<int, Targets> copies{};  // In each block. 0 means atomics on the target.
  int threads = 0, blocks = 0;
  std::size_t scratch_bytes = 0;  // 0 if no target has copies.
};

// `most_threads(scratch_bytes)` gives the largest block that the kernel can have.
template <std::size_t Targets, class MostThreads>
block_plan<Targets> choose_on_gpu(const std::array<target_facts, Targets>& targets,
                                  const gpu_facts& gpu, MostThreads most_threads) {
  // Larger blocks flush fewer copies, but on skewed input they fight over each one.
  constexpr int preferred_threads = 512;
  constexpr std::size_t preferred_bytes = (16 << 10) / Targets;
  constexpr std::int64_t fewest_calls = 4096;

  block_plan<Targets> plan;
  for (std::size_t i = 0; i < Targets; ++i) {
    const target_facts& target = targets[i];
    const std::size_t with_this = plan.scratch_bytes + target.bytes() + target.alignment;
    if (target.wants_copies() && with_this <= gpu.scratch_bytes &&
        (!target.is_automatic() || gpu.calls >= fewest_calls)) {
      plan.copies[i] = 1;
      plan.scratch_bytes = with_this;
    }
  }
  if (plan.scratch_bytes == 0) return plan;

  plan.threads = std::min(preferred_threads, most_threads(plan.scratch_bytes));
  const std::int64_t blocks = std::min<std::int64_t>(
      std::max(1, gpu.resident_threads / plan.threads), gpu.calls / (2 * plan.threads) + 1);
  plan.blocks = static_cast<int>(blocks);
  for (std::size_t i = 0; i < Targets; ++i) {
    const target_facts& target = targets[i];
    int& copies = plan.copies[i];
    const auto bytes = [&] { return static_cast<std::size_t>(copies) * target.bytes(); };
    if (copies == 0) continue;
    // A min or max mostly reads, so one copy serves a block.
    while (!target.selects && 2 * copies <= plan.threads && 0 < bytes() &&
           2 * bytes() <= preferred_bytes && plan.scratch_bytes + bytes() <= gpu.scratch_bytes) {
      plan.scratch_bytes += bytes();
      copies *= 2;
    }
    // A block flushes every cell, though in order, which is quicker than updates at random. But its
    // min or max must first learn what the target knows already, which takes many updates a cell.
    const bool pays = target.selects ? 256 * blocks * target.cells <= gpu.calls
                                     : blocks * target.cells <= 2 * gpu.calls;
    if (static_cast<std::size_t>(blocks) * bytes() > target.memory_bound() ||
        (target.is_automatic() && !pays)) {
      plan.scratch_bytes -= bytes() + target.alignment;
      copies = 0;
    }
  }
  return plan;
}

}  // namespace floatomic::detail
