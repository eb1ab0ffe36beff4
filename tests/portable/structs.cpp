// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/enrol.hpp"
#include "harness/types.hpp"

void core::enrol_pairs() { enrol_once<types::pair>({"pair", binary32, 2}); }

void core::enrol_wide_types() {
  enrol_once<fa::indexed<double, int>>({"indexed", binary64, 1, meaning::indexed, sizeof(int)});
}

// Every architecture has the same instructions for them.
void core::enrol_integers() {}
