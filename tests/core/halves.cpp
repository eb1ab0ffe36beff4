// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "harness/halves.hpp"
#include "core/enrol.hpp"

void core::enrol_halves() {
  enrol<half_type>({"half", binary16});
  enrol_once<half_type, fa::propagate_nan, fa::system_scope>({"half", binary16}, "strict_system");
  enrol_once<bfloat_type>({"bfloat16", bfloat16});
}
