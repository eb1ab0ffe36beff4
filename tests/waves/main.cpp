// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Runs the shared test body through a back end that has a GPU's lanes and instructions.

#include "harness/describe.hpp"
#include "harness/perform.hpp"
#include "harness/types.hpp"
#include "waves/backend.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace waves {

using namespace harness;

// Each step is a lane. Lanes that make different calls run one group after the other.
void run_in_waves(job& work, int width, void (*share)(job&, unsigned char*, int, int)) {
  static std::mt19937_64 random;
  width = std::min(width, work.threads);
  for (int first = 0; first < work.step_count; first += width) {
    lane_mask making[static_cast<int>(call::skip) + 1] = {};
    for (int lane = 0; lane < std::min(width, work.step_count - first); ++lane) {
      making[static_cast<int>(work.steps()[first + lane].what)] |= bit(lane);
    }
    for (const lane_mask lanes : making) {
      if (lanes == 0) continue;
      run_wave(lanes, meeting::split, random,
               [&](int lane) { share(work, work.cells(), first + lane, work.step_count); });
    }
  }
}

template <class T, class Lanes, bool Native, class... Options>
void enrol(const type_facts& type) {
  subject s = describe<T, Options...>(
      type, (Native ? "native_" : "cas_") +
                (Lanes::matches ? "warp" : "wave" + std::to_string(Lanes::width)));
  s.execute = [](job& work) {
    run_in_waves(work, Lanes::width,
                 &performer<T, fa::policy<simulated<Lanes, Native>, Options...>>::run);
  };
  subjects().push_back(s);
}

}  // namespace waves

int main(int argc, char** argv) {
  using namespace waves;
  enrol<float, amd_64, true>({"float", binary32});
  enrol<double, amd_64, false, fa::propagate_nan>({"double", binary64});
  enrol<types::pair, amd_64, true>({"pair", binary32, 2});
  enrol<types::pair, amd_32, true, fa::per_member>({"pair", binary32, 2});
  enrol<fa::indexed<float, int>, amd_64, false>({"indexed", binary32, 1, meaning::indexed, 4});
  enrol<double, sm_90, true>({"double", binary64});
  enrol<types::pair, sm_90, true>({"pair", binary32, 2});
  enrol<fa::indexed<double, int>, sm_90, false>({"indexed", binary64, 1, meaning::indexed, 4});
  enrol<int, sm_90, true>(integer_facts<int>("int"));
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
