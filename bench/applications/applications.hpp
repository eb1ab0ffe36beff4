// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <algorithm>
#include <cmath>

namespace bench {

// Multiplies both the updates and the cells of every kernel, so each cell stays as busy.
struct scale {
  double factor = 1;

  int of(int count) const { return std::max(1, static_cast<int>(std::lround(count * factor))); }
  int of_side(int side) const { return scale{std::cbrt(factor)}.of(side); }
};

struct vector3 {
  double at[3];
};

// In several source files, so that they compile side by side.
void add_histograms(scale size);
void add_depositions(scale size);
void add_forces(scale size);
void add_k_means(scale size);

// The same kernels on other inputs, in search of one that loses.
void sweep_histograms(scale size);
void sweep_depositions(scale size);
void sweep_forces(scale size);
void sweep_maxima(scale size);

}  // namespace bench
