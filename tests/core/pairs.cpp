// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/enrol.hpp"
#include "harness/types.hpp"

#include <complex>

void core::enrol_pairs() {
  const type_facts pair{"pair", binary32, 2};
  enrol<types::pair>(pair);
  enrol<types::pair, fa::per_member>(pair, "per_member");
  enrol_once<types::pair, fa::propagate_nan, fa::keep_subnormals>(pair, "strict");
  enrol_once<types::pair, fa::whole, fa::acq_rel>(pair, "whole_acq_rel");
  enrol_once<types::pair, fa::thread_scope>(pair, "thread");

  enrol<types::counting>({"counting", binary32, 2, meaning::own});
  enrol_once<types::declared>({"declared", binary32, 2});
  enrol_once<std::complex<float>>({"complex_float", binary32, 2});
#if defined(GPU_API)
  enrol_once<float2>({"float2", binary32, 2});
#endif
}
