// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// SYCL's halves have operators of their own, which must not replace the rules for NaN and -0.

#include <floatomic/atomic.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/sycl.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

namespace {

template <class Half>
struct SyclHalves : testing::Test {};
using halves = testing::Types<sycl::half, sycl::ext::oneapi::bfloat16>;
TYPED_TEST_SUITE(SyclHalves, halves, );

TYPED_TEST(SyclHalves, AreNumbers) {
  using half = TypeParam;
  sycl::queue queue;
  half* const cells = sycl::malloc_shared<half>(4, queue);
  cells[0] = std::numeric_limits<float>::quiet_NaN();
  cells[1] = cells[2] = 0.0F;
  const half three = 3.0F, negative_zero = -0.0F;
  queue.parallel_for(sycl::range<1>(64), [=](sycl::id<1>) {
    floatomic::atomic_max(cells, three);
    floatomic::atomic_min(cells + 1, negative_zero);
    floatomic::atomic_add(cells + 2, three);
  });
  queue.wait_and_throw();
  EXPECT_EQ(static_cast<float>(cells[0]), 3);
  EXPECT_TRUE(std::signbit(static_cast<float>(cells[1])));
  EXPECT_EQ(static_cast<float>(cells[2]), 192);
  sycl::free(cells, queue);
}

}  // namespace
