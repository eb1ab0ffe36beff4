// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// One subject for each path through the library: few enough to build once for each set of flags.

#include "core/enrol.hpp"
#include "harness/types.hpp"

namespace core {

struct two_doubles {
  double x, y;
};

void enrol_scalars() {
  enrol_once<float>({"float", binary32});
  enrol_once<float, fa::propagate_nan, fa::keep_subnormals>({"float", binary32}, "strict");
}

void enrol_pairs() { enrol_once<types::pair>({"pair", binary32, 2}); }

void enrol_wide_types() {
  enrol_once<two_doubles>({"two_doubles", binary64, 2});
  enrol_once<fa::indexed<float, int>>({"indexed", binary32, 1, meaning::indexed, sizeof(int)});
}

// Halves take the same paths as floats under propagate_nan.
void enrol_halves() {}

void enrol_integers() { enrol_once<int>(integer_facts<int>("int")); }

}  // namespace core
