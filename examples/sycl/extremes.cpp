// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// A sum and a maximum from a plain SYCL kernel, in which some readings are missing.

#include <floatomic/atomic.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <limits>

int main() try {
  sycl::queue queue;
  float* const sum = sycl::malloc_shared<float>(2, queue);
  float* const peak = sum + 1;
  *sum = 0;
  *peak = floatomic::max_identity<float>();
  constexpr float missing = std::numeric_limits<float>::quiet_NaN();

  queue.parallel_for(sycl::range<1>(100000), [=](sycl::id<1> i) {
    const auto digit = static_cast<float>(i % 10);
    floatomic::atomic_add(sum, digit);
    floatomic::atomic_max(peak, i % 7 == 0 ? missing : digit);
  });
  queue.wait_and_throw();

  std::printf("sum %g, peak %g\n", *sum, *peak);
  sycl::free(sum, queue);
  return 0;
} catch (const sycl::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
