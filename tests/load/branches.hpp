// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "load/checks.hpp"

// Both arms of an `if` make atomic calls. Where nothing is inlined, as at -G, the lanes of the two
// arms run the same functions, and a GPU may join them in the middle of a call.
namespace load {

struct wide_triple {
  double x, y, z;
};

constexpr uint32_t branch_threads = on_gpu ? 132 * 384 : threads;
constexpr uint32_t branch_items = on_gpu ? 100 * branch_threads : calls;
constexpr uint32_t branch_cells = on_gpu ? 4096 : 4;

// Some groups of 8 lanes share a cell and the others are spread, so the arms guess differently.
FLOATOMIC_FUNCTION bool shares_cell(uint64_t item) { return scramble(item / 8) % 2 == 0; }

FLOATOMIC_FUNCTION uint32_t branch_cell(uint64_t item) {
  return scramble(~(shares_cell(item) ? item / 8 : item)) % branch_cells;
}

// Mostly the arms part the sharing groups from the others; at times they cut across the groups.
FLOATOMIC_FUNCTION bool takes_first_arm(uint64_t item) {
  return scramble(item / 32) % 4 == 0 ? scramble(item) % 2 == 0 : shares_cell(item);
}

template <class Cell, class... Options>
bool both_arms_add() {
  Cell step{};
  step.x = 1;
  step.y = 2;
  const buffer<Cell> sums{std::vector<Cell>(branch_cells)};
  Cell* const cells = sums.data();
  in_parallel(
      branch_threads, branch_items, PARALLEL_LAMBDA(uint32_t, uint64_t i) {
        Cell* const cell = cells + branch_cell(i);
        if (takes_first_arm(i)) {  // NOLINT(bugprone-branch-clone): two call sites are the point.
          fa::atomic_add(cell, step, fa::policy<Options...>{});
        } else {
          fa::atomic_add(cell, step, fa::policy<Options...>{});
        }
      });
  std::vector<double> counts(branch_cells);
  for (uint64_t i = 0; i < branch_items; ++i) ++counts[branch_cell(i)];
  const auto holds = [](double count, Cell sum) { return sum.x == count && sum.y == 2 * count; };
  return std::equal(counts.begin(), counts.end(), sums.read().begin(), holds);
}

// The lanes of different operations must never fold together.
template <class Policy>
FLOATOMIC_FUNCTION void take_an_arm(totals* cells, uint64_t item) {
  totals& cell = cells[branch_cell(item)];
  if (takes_first_arm(item)) {
    fa::atomic_add(&cell.sum, 1, Policy{});
    fa::atomic_add(&cell.wide, {1, 2}, Policy{});
  } else {
    fa::atomic_max(&cell.peak, static_cast<float>(item), Policy{});
    fa::atomic_fetch_add(&cell.narrow, {1, 2}, Policy{});
  }
}

template <class... Options>
bool unlike_arms_stay_apart() {
  std::vector<totals> expected(branch_cells);
  const buffer<totals> results(expected);
  totals* const cells = results.data();
  in_parallel(
      branch_threads, branch_items,
      PARALLEL_LAMBDA(uint32_t, uint64_t i) { take_an_arm<fa::policy<Options...>>(cells, i); });
  for (uint64_t i = 0; i < branch_items; ++i) {
    take_an_arm<fa::policy<fa::thread_scope>>(expected.data(), i);
  }
  return results.read() == expected;
}

}  // namespace load
