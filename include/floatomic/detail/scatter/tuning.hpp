// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cstddef>
#include <cstdint>

// The numbers that were tuned by benchmarks. They change speed and memory, never a result.
namespace floatomic::detail::tuning {

inline constexpr std::size_t kibibyte = 1 << 10, mebibyte = 1 << 20;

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
// Copies have room for an array that grows by one part in so many.
inline constexpr std::int64_t growth_share = 8;
// An atomic add costs at least as much as merging so many cells, in the cache or outside it.
inline constexpr std::int64_t ordinary_cells_for_a_call = 32, sparse_cells_for_a_call = 16;
// Until a call has shown otherwise, each page is taken to be touched by so many threads.
inline constexpr std::int64_t guessed_threads_on_a_page = 4;
// A min or max mostly reads, so its copies pay only if each cell is updated so often.
inline constexpr std::int64_t calls_for_a_selected_cell = 8;
// Kernels are fastest on row-major copies, until neighbours lie further apart than a cache holds.
inline constexpr std::size_t largest_transposed_copy = mebibyte;
// By default there is room for a copy on each thread of an ordinary processor.
inline constexpr std::size_t default_copies = 32, least_default_bound = 64 * mebibyte;
// Reproducible copies have room for threads that each touch all of a middling View, or a band of a
// large one. Past that they spill.
inline constexpr std::size_t reproducible_bytes = 1024 * mebibyte;
inline constexpr std::int64_t reproducible_copies = 6;

}  // namespace host

// From an H100.
namespace gpu {

// Scratch memory comes out of the L1 cache, which the kernel's own reads need.
inline constexpr std::size_t certain_scratch = 48 * kibibyte;
inline constexpr std::size_t scratch_for_more_copies = 16 * kibibyte;
inline constexpr int most_copies = 128;
inline constexpr std::size_t hashed_bytes_a_thread = 96, hashed_row_bytes_a_thread = 192;
// Larger blocks drain fewer tiles, but on skewed input they fight over each one.
inline constexpr int largest_shared_block = 512;
// A reduction needs scratch memory too, so one with wider results gets no tile.
inline constexpr std::size_t widest_tiled_results = 256;
// A block drains in order, which is so much quicker than updates at random.
inline constexpr std::int64_t drained_cells_for_a_call = 2;
// With fewer calls, a kernel is over before it could gain what a tile or a trial costs.
inline constexpr std::int64_t calls_for_a_tile = 1 << 12, calls_for_a_trial = 1 << 16;
// No tiled kernel is quicker.
inline constexpr double least_seconds = 15e-6, least_seconds_a_point = 8e-12;
// Taking a time costs a few microseconds, which must stay a small part of the whole. It is less
// urgent under the certain plan, which never loses much.
inline constexpr double seconds_between_certain_times = 1e-3, seconds_between_other_times = 2e-4;
// A time that moves by this share shows that the input has changed.
inline constexpr double change = 0.125;
// The speculative plan wins if it takes this share of the time, and beyond doubt at the second.
inline constexpr double win = 0.97, clear_win = 0.7;
inline constexpr int times_between_trials = 64, most_changes_before_a_trial = 16;
inline constexpr std::size_t remembered_kernels = 256;

}  // namespace gpu

}  // namespace floatomic::detail::tuning
