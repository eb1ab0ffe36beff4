// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Lanes of a sub-group really fold, in both kinds of kernel, and in branches and loops.

#include "gpu_runtime.hpp"

#include <floatomic/atomic.hpp>

#include <gtest/gtest.h>

#include <cstdlib>
#include <vector>

namespace {

namespace fa = floatomic;

constexpr int items = 1 << 14;

struct in_range {
  template <class Body>
  static void run(Body body) {
    gpu::queue().parallel_for(sycl::range<1>(items),
                              [=](sycl::id<1> i) { body(static_cast<int>(i)); });
  }
};

struct in_nd_range {
  template <class Body>
  static void run(Body body) {
    gpu::queue().parallel_for(sycl::nd_range<1>(items, 128), [=](sycl::nd_item<1> item) {
      body(static_cast<int>(item.get_global_id(0)));
    });
  }
};

template <class Kernel>
class Folding : public testing::Test {
  void SetUp() override {
    if (!gpu::is_present()) GTEST_SKIP() << "no SYCL device is present";
  }
};
using kernels = testing::Types<in_range, in_nd_range>;
TYPED_TEST_SUITE(Folding, kernels, );

TYPED_TEST(Folding, SubGroupsHaveTheSizeThatWasAskedFor) {
  const char* const asked = std::getenv("CL_CONFIG_CPU_VECTORIZER_MODE");
  if (asked == nullptr || !gpu::queue().get_device().is_cpu()) GTEST_SKIP() << "none was asked for";
  const gpu::array<int> size({0});
  TypeParam::run([cell = size.data()](int /*i*/) {
    const auto lanes = sycl::ext::oneapi::this_work_item::get_sub_group().get_local_linear_range();
    fa::atomic_max(cell, static_cast<int>(lanes));
  });
  EXPECT_EQ(size.read()[0], std::atoi(asked));
}

// A lone 1 is rounded away when it is added to 2^24, and the total of several lanes is not.
TYPED_TEST(Folding, TheLanesInABranchShareOneAdd) {
  constexpr float large = 1 << 24;
  const gpu::array<float> cells({large, large});
  TypeParam::run([cell = cells.data()](int i) {
    if (i % 2 == 0) return;
    fa::atomic_add(cell, 1);
    fa::atomic_add(cell + 1, 1, fa::policy<fa::direct>{});
  });
  EXPECT_EQ(cells.read(), (std::vector<float>{large + items / 2, large}));
}

TYPED_TEST(Folding, TicketsAreUniqueInDivergentLoops) {
  constexpr int most_turns = 4;
  const gpu::array<double> counters({0, 0});
  const gpu::array<int> taken(std::vector<int>(2 * items * most_turns));
  TypeParam::run([counter = counters.data(), marks = taken.data()](int i) {
    for (int turn = 0; turn < i * 7 % (most_turns + 1); ++turn) {
      const int which = (i / 3 + turn) % 2;
      const double ticket = i % 4 == 0 ? fa::atomic_fetch_add(counter + which, 1)
                                       : fa::atomic_sub_fetch(counter + which, -1) - 1;
      fa::atomic_inc(marks + 2 * static_cast<int>(ticket) + which, fa::policy<fa::direct>{});
    }
  });
  std::vector<int> expected(2 * items * most_turns);
  std::size_t counts[2] = {};
  for (int i = 0; i < items; ++i) {
    for (int turn = 0; turn < i * 7 % (most_turns + 1); ++turn) {
      const auto which = static_cast<std::size_t>((i / 3 + turn) % 2);
      expected[2 * counts[which]++ + which] = 1;
    }
  }
  EXPECT_TRUE(taken.read() == expected);
}

}  // namespace
