// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cstddef>
#include <cstdint>

// The numbers that were tuned by benchmarks. They change speed and memory, never a result.
namespace floatomic::detail::tuning {

inline constexpr std::size_t kibibyte = 1 << 10, mebibyte = 1 << 20;
// Pooled memory has room for an array that grows by one part in so many.
inline constexpr int growth_share = 8;

// From 2 to 16 x86-64 cores.
namespace host {

// Copies are ordinary memory if each and all are this small, and otherwise sparse.
inline constexpr std::size_t ordinary_copy = 2 * mebibyte, ordinary_copies = 32 * mebibyte;
// A sparse copy gives back what it has not touched in so many steps.
inline constexpr int idle_steps = 8;
// A run of touched cells that is this long holds at least one huge page of the usual size.
inline constexpr std::size_t run_for_huge_pages = 4 * mebibyte;
// The pool has room for all the ScatterViews of a molecular dynamics step, and takes at most an
// eighth of the 2 GiB that a cluster's core usually has.
inline constexpr int pooled_sets = 16;
inline constexpr std::size_t pooled_bytes_a_thread = 256 * mebibyte;
// It frees copies that so many new scatters have not wanted.
inline constexpr int pool_patience = 64;
// An atomic add costs at least as much as merging so many cells, in the cache or outside it.
inline constexpr std::int64_t ordinary_cells_for_a_call = 32, sparse_cells_for_a_call = 16;
// Copies need no trial if the calls are so many times enough for that. Trials are repeated.
inline constexpr std::int64_t clear_gain = 16;
inline constexpr int calls_in_a_round = 256;
// Until a call has shown otherwise, each page is taken to be touched by so many threads.
inline constexpr std::int64_t guessed_threads_on_a_page = 4;
// A min or max mostly reads, so its copies pay only if each cell is updated so often.
inline constexpr std::int64_t calls_for_a_selected_cell = 8;
// Kernels are fastest on row-major copies, until neighbours lie further apart than a cache holds.
inline constexpr std::size_t largest_transposed_copy = mebibyte;
// By default there is room for a copy on each thread of an ordinary processor.
inline constexpr std::size_t default_copies = 32, least_default_bound = 64 * mebibyte;
// A batch of reproducible terms, and how far ahead in it their cells are asked for.
inline constexpr int batched_terms = 256, prefetched_terms = 32;
// So many pairs of digits are summed over all copies at a time.
inline constexpr int gathered_pairs = 128;

}  // namespace host

// From an H200.
namespace gpu {

inline constexpr int queue_threads = 128, tile_threads = 256;
// The slots of up to three queues that are worth a trial, by the numbers along an array's last
// index. The first line also serves longer rows, in which a stencil may have any width.
inline constexpr std::uint32_t queue_slots[][3] = {
    {8, 9, 5}, {8, 9, 5}, {4, 8, 12}, {3, 9, 12}, {4, 12}, {5, 10}, {6, 12}, {7}, {8}, {9}};
// A current deposit in three dimensions has twelve cells. A queue leaves as soon as it is full, so
// it needs one more to see the last of them again. Each comes again within four updates.
inline constexpr std::uint32_t merging_slots = 13, merging_looks = 4;
// For a block, a large one and one that lasts. Scratch memory comes out of the L1 cache, which the
// kernel's own reads need.
inline constexpr std::size_t tile_lines[] = {245, 490, 980};
// A reproducible sum runs fewer blocks at once, and a miss costs it more. One line in so many is
// spare.
inline constexpr std::size_t term_tile_lines[] = {340, 690, 980}, spare_share = 5;
inline constexpr std::size_t least_line_bytes = 100;  // There are more of shorter ones.
inline constexpr std::size_t certain_scratch = 72 * kibibyte;
// Lanes take turns on a cell, but each copy is drained apart.
inline constexpr std::size_t most_lane_copies = 8, cells_in_lane_copies = 64;
// Larger blocks drain fewer tiles, but on skewed input they fight over each one.
inline constexpr int largest_shared_block = 512;
// A reduction needs scratch memory too, so one with wider results gets none from us.
inline constexpr std::size_t widest_results_in_blocks = 256;
// A block drains in order, which is so much quicker than updates at random.
inline constexpr std::int64_t drained_cells_for_a_point = 2;
// The most that one kernel's copies take. The pool keeps as much, or one part in so many of a large
// GPU's memory, as a reproducible sum takes eleven times its View.
inline constexpr std::size_t launch_memory = 256 * mebibyte, pooled_share = 64;
// Some kernels run only once in many steps.
inline constexpr int pooled_blocks = 32, pool_patience = 1 << 16;
// Clearing and finishing larger copies would take over a third of the kernel's time.
inline constexpr double copied_bytes_a_second = 1.5e11;

// With fewer points, a kernel is over before it could gain what a choice costs.
inline constexpr std::int64_t points_for_a_choice = 1 << 12, points_for_early_blocks = 1 << 17;
// No other way is quicker.
inline constexpr double least_seconds = 15e-6, least_seconds_a_point = 6e-12;
// Each team clears and drains a tile, which must be a small part of its time on the whole GPU.
inline constexpr double least_seconds_for_a_teams_tile = 1e-8;
// Taking a time costs a few microseconds, which must stay a small part of the whole.
inline constexpr double seconds_between_times = 5e-4;
// A time that moves by this share shows that the input has changed.
inline constexpr double change = 0.125;
// A way wins if it takes this share of the time. Those that take a few times as long as another
// show whether ways like them are worth a trial.
inline constexpr double win = 0.98, near_best = 1.15, in_reach = 1.35, most_over_folding = 2.5;
// So many calls pass before a round, for each call's worth of time that the last one lost.
inline constexpr double calls_for_a_loss = 100, urgent_calls_for_a_loss = 8;
inline constexpr double least_loss = 0.5, least_pause = 20;
inline constexpr int most_changes_before_a_round = 64;
inline constexpr std::size_t remembered_kernels = 256;

}  // namespace gpu

}  // namespace floatomic::detail::tuning
