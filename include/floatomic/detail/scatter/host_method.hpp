// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/options.hpp>
#include <floatomic/detail/scatter/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// The method of a scatter target on the host, as a pure function of sizes, counts and times.
namespace floatomic::detail {

inline constexpr std::int64_t unknown_count = -1;

inline bool are_copies_small(std::size_t bytes, int threads) {
  return bytes <= tuning::host::ordinary_copy &&
         bytes * static_cast<std::size_t>(threads) <= tuning::host::ordinary_copies;
}

// Counts cannot tell how many updates a call of the functor makes. So where copies are costly, a
// target that is kept times them twice, as the first call pays for their pages, and atomics once.
struct host_trials {
  int calls = 0;
  double by_copies = 0, by_atomics = 0;  // The seconds of the last call with each.

  bool try_atomics() const { return calls == 2; }
  bool favour_copies() const { return calls < 2 || (!try_atomics() && by_copies <= by_atomics); }

  void record(bool had_copies, double seconds) {
    calls = (calls + 1) % tuning::host::calls_in_a_round;
    (had_copies ? by_copies : by_atomics) = seconds;
  }
};

struct target_facts {
  std::int64_t cells = 0;
  std::size_t cell_bytes = 0;
  std::int64_t row_cells = 1;  // That a call is taken to update together, as of a force.
  bool selects = false;        // A min or max, whose atomics are mostly reads.
  bool can_copy = false;       // Whether its type and its policy let updates be gathered first.
  bool is_unshared = false;    // The policy promises that no two threads update one cell.
  bool needs_atomics = false;  // Even on one thread, as others may be using the target.
  scatter_options options;
  // The cells that host threads touched in its last call, once for each thread.
  std::int64_t touched_before = unknown_count;
  host_trials trials;

  std::size_t bytes() const { return static_cast<std::size_t>(cells) * cell_bytes; }
};

struct host_facts {
  int threads = 1;
  bool is_one_thread = false;          // For certain.
  std::int64_t calls = unknown_count;  // Of the functor. A team policy does not tell.
  bool is_only_thread = false;  // In the whole program, so that no other instance is running.
};

inline scatter_method choose_on_host(const target_facts& target, const host_facts& host) {
  const scatter_method asked = target.options.method;
  const bool is_automatic = asked == scatter_method::automatic;
  const bool may_be_plain = asked == scatter_method::plain ||
                            (is_automatic && (host.is_only_thread || target.is_unshared));
  if (may_be_plain && host.is_one_thread && !target.needs_atomics) return scatter_method::plain;
  if (!target.can_copy || asked == scatter_method::plain || (is_automatic && target.is_unshared))
    return scatter_method::atomics;

  // A bound that was given must hold whatever the input. The default one goes by the last call.
  const std::int64_t all_cells = host.threads * target.cells;
  const std::int64_t touched =
      std::min(all_cells, target.touched_before != unknown_count
                              ? target.touched_before
                              : tuning::host::guessed_threads_on_a_page * target.cells);
  const auto bytes_of = [&](std::int64_t cells) {
    return static_cast<std::size_t>(cells) * target.cell_bytes;
  };
  const bool fits =
      target.options.memory_bound != unnamed_bound
          ? bytes_of(all_cells) <= target.options.memory_bound
          : bytes_of(touched) <= std::max(tuning::host::least_default_bound,
                                          tuning::host::default_copies * target.bytes());
  if (!fits) return scatter_method::atomics;
  if (!is_automatic) return asked;

  const bool are_small = are_copies_small(target.bytes(), host.threads);
  bool pays = false;
  if (target.selects) {
    pays = host.calls != unknown_count
               ? host.calls >= tuning::host::calls_for_a_selected_cell * all_cells
               : are_small || host.threads <= 2;
  } else {
    const std::int64_t cells_for_a_call =
        target.row_cells * (are_small ? tuning::host::ordinary_cells_for_a_call
                                      : tuning::host::sparse_cells_for_a_call);
    // A team policy is taken to update each cell.
    const std::int64_t calls = host.calls != unknown_count ? host.calls : target.cells;
    const std::int64_t needed = touched / cells_for_a_call;
    const bool is_clear =
        calls >= tuning::host::clear_gain * needed ||
        calls < std::min(touched, tuning::host::guessed_threads_on_a_page * target.cells) /
                    cells_for_a_call;
    pays = is_clear ? calls >= needed : target.trials.favour_copies();
  }
  return pays ? scatter_method::private_copies : scatter_method::atomics;
}

}  // namespace floatomic::detail
