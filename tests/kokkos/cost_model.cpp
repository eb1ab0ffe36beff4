// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The choice of method, for machines that the tests do not run on.

#include <floatomic/kokkos/scatter/blocks/method_history.hpp>

#include <gtest/gtest.h>

#include <random>

namespace kokkos_test {
namespace {

using namespace floatomic::detail;
using method = floatomic::scatter_method;

constexpr std::int64_t million = 1 << 20;

target_facts doubles(std::int64_t cells, method asked = method::automatic,
                     std::optional<std::size_t> bound = {}) {
  target_facts target;
  target.cells = target.span = cells;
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

TEST(CostModel, ACallIsTakenToUpdateARow) {
  target_facts forces = doubles(3 * million);
  EXPECT_EQ(on_threads(16, forces, million), method::private_pages);
  forces.row_cells = 3;
  EXPECT_EQ(on_threads(16, forces, million), method::private_copies);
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

constexpr gpu_facts h100{1024, 227 << 10, 132, 2048, 228 << 10};

template <class... Targets>
auto on_gpu(daring dares, std::int64_t calls, const Targets&... targets) {
  return block_planner(std::array{targets...}, h100, calls, dares).plan();
}

method alone_on_gpu(daring dares, std::int64_t calls, const target_facts& target) {
  return on_gpu(dares, calls, target).uses[0].method();
}

TEST(CostModel, OnlyABoldPlanTakesMuchScratchMemory) {
  const std::int64_t calls = 16 * million;
  EXPECT_EQ(alone_on_gpu(daring::safe, calls, doubles(1000)), method::private_copies);
  EXPECT_EQ(alone_on_gpu(daring::safe, calls, doubles(25000)), method::atomics);
  EXPECT_EQ(alone_on_gpu(daring::bold, calls, doubles(25000)), method::private_copies);
  EXPECT_EQ(alone_on_gpu(daring::bold, calls, doubles(million)), method::private_pages);
  EXPECT_EQ(alone_on_gpu(daring::safe, 1, doubles(million, method::private_pages)),
            method::private_pages);
}

TEST(CostModel, ACacheKeepsToItsLimits) {
  EXPECT_EQ(alone_on_gpu(daring::bold, million, doubles(million, method::automatic, 1000)),
            method::atomics);
  // Its keys have 32 bits.
  EXPECT_EQ(alone_on_gpu(daring::bold, million, doubles(4096 * million, method::private_pages)),
            method::atomics);
}

TEST(CostModel, TargetsShareABlocksScratchMemory) {
  std::mt19937 random(5);
  int caches = 0, copies = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::array<target_facts, 4> targets;
    for (target_facts& target : targets) {
      const auto columns = static_cast<std::int64_t>(1 + random() % 9);
      target = doubles(columns << random() % 20, static_cast<method>(random() % 5));
      target.columns = columns;
      target.cell_bytes = target.alignment = std::size_t{1} << random() % 7;
    }
    const auto plan =
        block_planner(targets, h100, std::int64_t{1} << random() % 30, daring::bold).plan();
    std::size_t end = 0;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const block_use& use = plan.uses[i];
      if (use.method() == method::atomics) continue;
      ++(use.copies > 0 ? copies : caches);
      ASSERT_GE(use.first_byte, end);
      ASSERT_EQ(use.first_byte % targets[i].alignment, 0U);
      ASSERT_EQ(use.cache.entries * targets[i].cell_bytes % 4, 0U) << "the keys follow the cells";
      end = use.first_byte + use.bytes(targets[i], 1);
      ASSERT_LE(end + plan.alignment, plan.scratch_bytes);
      ASSERT_GT(plan.blocks, 0);
    }
    ASSERT_LE(plan.scratch_bytes, h100.block_scratch);
  }
  EXPECT_GT(std::min(caches, copies), 500);
}

// Runs calls whose times arrive at once, and counts those that took the slower plan.
int slow_calls(method_history& history, int calls, double safe_seconds, double bold_seconds) {
  int slow = 0;
  for (int call = 0; call < calls; ++call) {
    const method_history::step step = history.next(true);
    const double seconds = step.plan == daring::safe ? safe_seconds : bold_seconds;
    if (step.is_timed) history.record(seconds, seconds);
    slow += seconds > std::min(safe_seconds, bold_seconds) ? 1 : 0;
  }
  return slow;
}

TEST(History, FindsTheQuickerPlanAndNoticesAChange) {
  for (const bool is_bold_loaded : {false, true}) {
    method_history history(is_bold_loaded);
    const method_history::step first = history.next(true);
    EXPECT_TRUE(first.plan == daring::safe && !first.is_timed);
    EXPECT_EQ(slow_calls(history, 50, 2e-3, 4e-3), is_bold_loaded ? 1 : 2);
    EXPECT_EQ(slow_calls(history, 50, 2e-3, 4e-3), 0);
    EXPECT_EQ(slow_calls(history, 50, 9e-3, 4e-3), 1);
    EXPECT_EQ(slow_calls(history, 50, 2e-3, 6e-3), 1);
  }
}

TEST(History, NoticesWhatOnlyTheSafePlanWouldShow) {
  method_history history;
  slow_calls(history, 10, 3e-3, 2e-3);
  slow_calls(history, 70, 1e-3, 2e-3);
  EXPECT_EQ(slow_calls(history, 50, 1e-3, 2e-3), 0);
}

TEST(History, ANarrowWinIsCheckedAtOnce) {
  for (const double safe_seconds : {1.0e-3, 1.2e-3}) {
    method_history history(true);
    slow_calls(history, 2, 1.2e-3, 1.1e-3);  // The first timed call is often a slow one.
    EXPECT_EQ(slow_calls(history, 50, safe_seconds, 1.1e-3), 1) << safe_seconds;
  }
}

TEST(History, NoiseCostsFewTrials) {
  method_history history;
  int slow = 0;
  for (int call = 0; call < 1000; ++call)
    slow += slow_calls(history, 1, call % 3 == 0 ? 2e-3 : 3e-3, 4e-3);
  EXPECT_LT(slow, 70);
}

TEST(History, KeepsItsPlanUntilATimeArrives) {
  method_history history;
  slow_calls(history, 10, 3e-3, 2e-3);
  for (int call = 0; call < 10; ++call) {
    const method_history::step step = history.next(false);
    EXPECT_TRUE(step.plan == daring::bold && !step.is_timed);
  }
}

}  // namespace
}  // namespace kokkos_test
