// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The choice of method, for machines that the tests do not run on.

#include <floatomic/detail/scatter/host_method.hpp>
#include <floatomic/detail/scatter/launch/timings.hpp>

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace {

using namespace floatomic::detail;
using method = floatomic::scatter_method;

constexpr std::int64_t million = 1 << 20;
constexpr std::size_t no_bound = floatomic::scatter_options().memory_bound;

target_facts doubles(std::int64_t cells, method asked = method::automatic,
                     std::size_t bound = no_bound) {
  target_facts target;
  target.cells = cells;
  target.cell_bytes = 8;
  target.can_copy = true;
  target.options = {asked, bound};
  return target;
}

method on_threads(int threads, const target_facts& target, std::int64_t calls) {
  return choose_on_host(target, {threads, threads == 1, calls, threads == 1});
}

TEST(HostMethod, SumsAreCopiedUnlessTheCallsAreFew) {
  EXPECT_EQ(on_threads(1, doubles(million), million), method::plain);
  EXPECT_EQ(on_threads(16, doubles(1000), million), method::private_copies);
  EXPECT_EQ(on_threads(2, doubles(4 * million), million), method::private_copies);
  EXPECT_EQ(on_threads(128, doubles(400 * million), 100 * million), method::private_copies);
  EXPECT_EQ(on_threads(16, doubles(4 * million), unknown_count), method::private_copies);
  EXPECT_EQ(on_threads(16, doubles(4 * million), 1000), method::atomics);
}

TEST(HostMethod, ACallIsTakenToUpdateARow) {
  target_facts forces = doubles(6 * million);
  EXPECT_EQ(on_threads(16, forces, million), method::atomics);
  forces.row_cells = 3;
  EXPECT_EQ(on_threads(16, forces, million), method::private_copies);
}

TEST(HostMethod, ATargetLearnsHowMuchOfItTheThreadsTouch) {
  target_facts target = doubles(400 * million);
  target.touched_before = 500 * million;
  EXPECT_EQ(on_threads(128, target, 50 * million), method::private_copies);
  EXPECT_EQ(on_threads(128, target, 10 * million), method::atomics);
  target.touched_before = 128 * target.cells;
  EXPECT_EQ(on_threads(128, target, 100000 * million), method::atomics);
}

TEST(HostMethod, PlainNeedsCertaintyAndAnUnsharedTarget) {
  EXPECT_NE(choose_on_host(doubles(10), {1, false, million, true}), method::plain);
  EXPECT_NE(choose_on_host(doubles(10), {1, true, million, false}), method::plain);
  target_facts shared = doubles(10, method::plain);
  shared.needs_atomics = true;
  EXPECT_EQ(on_threads(1, shared, million), method::atomics);
}

TEST(HostMethod, AGivenBoundHolds) {
  constexpr std::size_t all = std::size_t{16} * 8192;
  EXPECT_EQ(on_threads(16, doubles(1024, method::private_copies, all), 1), method::private_copies);
  EXPECT_EQ(on_threads(16, doubles(1024, method::private_copies, all - 1), 1), method::atomics);
  EXPECT_EQ(on_threads(16, doubles(million, method::automatic, 1000), million), method::atomics);
}

TEST(HostMethod, OptionsThatNameNoBoundLeaveItToFollowTheView) {
  target_facts target = doubles(5 * million);
  target.options = {method::automatic};
  EXPECT_EQ(on_threads(16, target, 10 * million), method::private_copies);
  target.touched_before = 64 * target.cells;
  EXPECT_EQ(on_threads(64, target, 1000 * million), method::atomics);
}

TEST(HostMethod, AMaxIsCopiedOnlyIfItsCellsAreHot) {
  target_facts max = doubles(1000);
  max.selects = true;
  EXPECT_EQ(on_threads(16, max, million), method::private_copies);
  EXPECT_EQ(on_threads(16, max, 10000), method::atomics);
}

constexpr gpu_facts h100{1024, 227 << 10, 132, 2048, 228 << 10};

method on_gpu(tiling kind, std::int64_t calls, std::int64_t span, method asked = method::automatic,
              std::size_t bound = no_bound) {
  const tile_request request{{}, span, 1, {asked, bound}};
  const block_plan plan = tile_planner(&request, 1, h100, calls, kind).plan();
  return plan.tile_count == 0       ? method::atomics
         : plan.tiles[0].is_dense() ? method::private_copies
                                    : method::private_pages;
}

TEST(TilePlanner, OnlyASpeculativePlanTakesMuchScratchMemory) {
  const std::int64_t calls = 16 * million;
  EXPECT_EQ(on_gpu(tiling::certain, calls, 1000), method::private_copies);
  EXPECT_EQ(on_gpu(tiling::certain, calls, 25000), method::atomics);
  EXPECT_EQ(on_gpu(tiling::speculative, calls, 25000), method::private_copies);
  EXPECT_EQ(on_gpu(tiling::speculative, calls, million), method::private_pages);
  EXPECT_EQ(on_gpu(tiling::certain, 1, million, method::private_pages), method::private_pages);
  EXPECT_EQ(on_gpu(tiling::speculative, million, million, method::automatic, 1000),
            method::atomics);
}

TEST(TilePlanner, TilesShareABlocksScratchMemoryAndItsBlocksCoverThePoints) {
  std::mt19937 random(5);
  int hashed = 0, dense = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<tile_request> requests(1 + random() % most_tiles);
    for (tile_request& request : requests) {
      request.columns = static_cast<std::int64_t>(1 + random() % 9);
      request.span = request.columns << random() % 20;
      request.options.method = static_cast<method>(random() % 5);
      request.layout.kind = static_cast<number_kind>(random() % 4);
      request.layout.width = static_cast<std::uint8_t>(std::min<std::int64_t>(request.columns, 4));
    }
    const std::int64_t calls = std::int64_t{1} << random() % 30;
    const block_plan plan = tile_planner(requests.data(), static_cast<int>(requests.size()), h100,
                                         calls, tiling::speculative)
                                .plan();
    std::size_t taken = 0;
    for (int i = 0; i < plan.tile_count; ++i) {
      const tile_layout& tile = plan.tiles[i];
      ++(tile.is_dense() ? dense : hashed);
      ASSERT_GE(tile.distance, taken + tile.bytes());
      ASSERT_EQ(tile.distance % alignof(tile_layout), 0U);
      taken = tile.distance;
      ASSERT_LE(taken + alignof(tile_layout), plan.scratch_bytes);
      ASSERT_GE(std::int64_t{plan.blocks} * plan.threads * plan.rounds, calls);
    }
    ASSERT_LE(plan.scratch_bytes, h100.block_scratch);
  }
  EXPECT_GT(std::min(hashed, dense), 400);
}

// Runs calls whose times arrive at once, and counts those that took the slower plan.
int slow_calls(timings& history, int calls, double certain_seconds, double speculative_seconds) {
  int slow = 0;
  for (int call = 0; call < calls; ++call) {
    const timings::step step = history.next(true);
    const double seconds = step.plan == tiling::certain ? certain_seconds : speculative_seconds;
    if (step.is_timed) history.record(seconds, seconds);
    slow += seconds > std::min(certain_seconds, speculative_seconds) ? 1 : 0;
  }
  return slow;
}

TEST(Timings, FindsTheQuickerPlanAndNoticesAChange) {
  for (const bool is_tiled_loaded : {false, true}) {
    timings history(is_tiled_loaded);
    const timings::step first = history.next(true);
    EXPECT_TRUE(first.plan == tiling::certain && !first.is_timed);
    EXPECT_EQ(slow_calls(history, 50, 2e-3, 4e-3), is_tiled_loaded ? 1 : 2);
    EXPECT_EQ(slow_calls(history, 50, 2e-3, 4e-3), 0);
    EXPECT_EQ(slow_calls(history, 50, 9e-3, 4e-3), 1);
    EXPECT_EQ(slow_calls(history, 50, 2e-3, 6e-3), 1);
  }
}

TEST(Timings, NoticesWhatOnlyTheCertainPlanWouldShow) {
  timings history;
  slow_calls(history, 10, 3e-3, 2e-3);
  slow_calls(history, 70, 1e-3, 2e-3);
  EXPECT_EQ(slow_calls(history, 50, 1e-3, 2e-3), 0);
}

TEST(Timings, ANarrowWinIsCheckedAtOnce) {
  for (const double certain_seconds : {1.0e-3, 1.2e-3}) {
    timings history(true);
    slow_calls(history, 2, 1.2e-3, 1.1e-3);  // The first timed call is often a slow one.
    EXPECT_EQ(slow_calls(history, 50, certain_seconds, 1.1e-3), 1) << certain_seconds;
  }
}

TEST(Timings, NoiseCostsFewTrials) {
  timings history;
  int slow = 0;
  for (int call = 0; call < 1000; ++call)
    slow += slow_calls(history, 1, call % 3 == 0 ? 2e-3 : 3e-3, 4e-3);
  EXPECT_LT(slow, 70);
}

TEST(Timings, KeepsItsPlanUntilATimeArrives) {
  timings history;
  slow_calls(history, 10, 3e-3, 2e-3);
  for (int call = 0; call < 10; ++call) {
    const timings::step step = history.next(false);
    EXPECT_TRUE(step.plan == tiling::speculative && !step.is_timed);
  }
}

}  // namespace
