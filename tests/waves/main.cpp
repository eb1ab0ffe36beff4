// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Runs the shared test body through a back end that has a GPU's lanes and instructions.

#include "harness/describe.hpp"
#include "harness/perform.hpp"
#include "harness/types.hpp"
#include "waves/wave.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

namespace waves {

namespace fa = floatomic;
using namespace harness;

// Lanes take turns only at a wave's instructions, so plain code is atomic.
template <class Lanes, bool Native>
struct simulated_primitives : fa::detail::host_primitives {
  using lanes = Lanes;
  template <class Number, class S, fa::detail::space Space, bool Returns>
  static constexpr bool adds = Native && std::is_arithmetic_v<Number>;
  template <class S, fa::detail::space Space>
  static constexpr bool orders_integers = Native;

  template <class S, bool Returns, class Number>
  static Number add(Number* cell, Number value) {
    return std::exchange(*cell, *cell + value);
  }

  template <class S, bool IsMax, class Integer>
  static Integer fetch_extreme(Integer* cell, Integer value) {
    const Integer old = load<S>(cell);
    store<S>(cell, IsMax ? std::max(old, value) : std::min(old, value));
    return old;
  }
};

template <class Lanes, bool Native>
struct simulated : fa::detail::option<fa::detail::axis::backend> {};

}  // namespace waves

template <class Lanes, bool Native, class Host>
struct floatomic::detail::primitives_of<waves::simulated<Lanes, Native>, Host> {
  using type = waves::simulated_primitives<Lanes, Native>;
};

namespace waves {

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
      type, (Native ? "native_wave" : "cas_wave") + std::to_string(Lanes::width));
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
  enrol<double, nvidia, true>({"double", binary64});
  enrol<fa::indexed<double, int>, nvidia, false>({"indexed", binary64, 1, meaning::indexed, 4});
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
