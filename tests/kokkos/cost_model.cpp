// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The choice of method, for machines that the tests do not run on.

#include <floatomic/kokkos/scatter/cost_model.hpp>

#include <gtest/gtest.h>

namespace kokkos_test {
namespace {

using namespace floatomic::detail;
using method = floatomic::scatter_method;

constexpr std::int64_t million = 1 << 20;

target_facts doubles(std::int64_t cells, method asked = method::automatic,
                     std::optional<std::size_t> bound = {}) {
  target_facts target;
  target.cells = cells;
  target.cell_bytes = 8;
  target.alignment = 16;
  target.can_copy = true;
  target.needs_atomics = false;
  target.asked = asked;
  target.given_bound = bound;
  return target;
}

method on_threads(int threads, const target_facts& target, std::optional<std::int64_t> calls) {
  return choose_on_host(target, {threads, threads == 1, calls});
}

TEST(CostModel, HostSumsGoFromCopiesToPagesToAtomics) {
  EXPECT_EQ(on_threads(1, doubles(million), million), method::plain);
  EXPECT_EQ(on_threads(16, doubles(1000), million), method::private_copies);
  EXPECT_EQ(on_threads(2, doubles(4 * million), million), method::private_copies);
  EXPECT_EQ(on_threads(16, doubles(4 * million), 4 * million), method::private_copies);
  EXPECT_EQ(on_threads(16, doubles(4 * million), million), method::private_pages);
  EXPECT_EQ(on_threads(128, doubles(400 * million), 100 * million), method::private_pages);
  EXPECT_EQ(on_threads(16, doubles(4 * million), {}), method::private_copies);
  EXPECT_EQ(on_threads(16, doubles(4 * million), 1000), method::atomics);
}

TEST(CostModel, ATargetLearnsHowMuchOfItTheThreadsTouch) {
  target_facts target = doubles(400 * million);
  target.touched_before = 500 * million;
  EXPECT_EQ(on_threads(128, target, 100 * million), method::private_copies);
  EXPECT_EQ(on_threads(128, target, 10 * million), method::private_pages);
  target.given_bound = 8 * target.bytes();
  EXPECT_EQ(on_threads(128, target, 100 * million), method::private_pages);
}

TEST(CostModel, PlainNeedsCertaintyAndAnUnsharedTarget) {
  EXPECT_NE(choose_on_host(doubles(10), {1, false, million}), method::plain);
  target_facts shared = doubles(10, method::plain);
  shared.needs_atomics = true;
  EXPECT_EQ(on_threads(1, shared, million), method::atomics);
}

TEST(CostModel, AGivenBoundHolds) {
  EXPECT_EQ(on_threads(16, doubles(1024, method::private_copies, 16 * 8192), 1),
            method::private_copies);
  EXPECT_EQ(on_threads(16, doubles(1024, method::private_copies, 16 * 8192 - 1), 1),
            method::atomics);
  EXPECT_EQ(on_threads(16, doubles(million, method::automatic, 1000), million), method::atomics);
}

TEST(CostModel, AMaxIsCopiedOnlyIfItsCellsAreHot) {
  target_facts max = doubles(1000);
  max.selects = true;
  EXPECT_EQ(on_threads(16, max, million), method::private_copies);
  EXPECT_EQ(on_threads(16, max, 10000), method::atomics);
}

TEST(CostModel, TargetsShareABlocksScratchMemory) {
  const gpu_facts gpu{16 * million, 132 * 2048, 40000};
  const auto plan = choose_on_gpu(std::array{doubles(3000), doubles(3000), doubles(4)}, gpu,
                                  [](std::size_t) { return 1024; });
  EXPECT_EQ(plan.copies[0], 1);
  EXPECT_EQ(plan.copies[1], 0);
  EXPECT_GT(plan.copies[2], 1);
  EXPECT_EQ(plan.scratch_bytes, 24016 + 32 * static_cast<std::size_t>(plan.copies[2]) + 16);
  EXPECT_EQ(plan.threads * plan.blocks, gpu.resident_threads);
}

}  // namespace
}  // namespace kokkos_test
