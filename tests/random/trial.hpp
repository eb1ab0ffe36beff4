// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "random/body.hpp"

#include <functional>
#include <string>

namespace random_kernels {

enum class policy_kind { range, tiles, teams };

// One random case. Its seed says all about it.
struct trial {
  explicit trial(std::uint64_t seed, int fixed_columns);
  std::string text() const;

  body work;
  int first_extent;  // Where the rows take two indices.
  int gaps[3];       // Between the cells along each dimension, where the layout has strides.
  bool is_last_fastest;
  policy_kind policy;
  int inner, outer, team_size, vector_length;
  int steps;
  unsigned choice;  // For a front that has several ways.
};

// Runs the cases, of which FLOATOMIC_TEST_CASES sets the number and FLOATOMIC_TEST_SEED the first.
// FLOATOMIC_TEST_POINTS limits their size, for a slow build.
// One that aborts, or takes a minute, ends the program with its description.
void for_each_trial(int fixed_columns, const std::function<void(const trial&)>& run);

// A GPU's kernel finds in scratch memory whatever the last one left. This leaves the largest
// integer there, which wraps when even 1 is added to it.
void litter_scratch_memory();

}  // namespace random_kernels
