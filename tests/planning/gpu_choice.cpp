// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// How a GPU's launch plans its senders, and chooses among them.

#include <floatomic/detail/scatter/launch/timings.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <vector>

namespace {

using namespace floatomic::detail;
using floatomic::gpu_method;
using floatomic::scatter_method;

constexpr std::int64_t million = 1 << 20;
constexpr gpu_facts h100{1024, 227 << 10, 132, 2048, 228 << 10};

sent_array doubles(std::size_t span, std::size_t row = 1, bool is_row_major = true) {
  sent_array array;
  array.span = span;
  array.number_bytes = 8;
  array.line_words = line_words_for<add_op, double>;
  array.copy_bytes = 8 * span;
  array.row = row;
  array.is_row_major = is_row_major;
  return array;
}

kernel_facts kernel_with(const sent_array& array, std::int64_t points = 16 * million) {
  return {{array}, 1, points, h100};
}

int served(const kernel_facts& kernel, way one) { return planner(kernel, one).plan().served; }

TEST(Planner, OnlyASmallArrayHasItsTileWithoutATrial) {
  EXPECT_EQ(first_way(kernel_with(doubles(1000)), all_ways).taken, way::lasting_tile);
  EXPECT_EQ(first_way(kernel_with(doubles(16000)), all_ways).taken, way::folded);
  EXPECT_TRUE(planner(kernel_with(doubles(16000)), way::lasting_tile).plan().is_whole[0]);
  EXPECT_EQ(first_way(kernel_with(doubles(1000), 100), all_ways).allowed, only(way::folded));
}

TEST(Planner, APinHoldsWhereItCanServe) {
  const kernel_facts rows = kernel_with(doubles(million, 3), 100);
  EXPECT_EQ(first_way(rows, ways_of(gpu_method::queue)).taken, way::queue);
  EXPECT_EQ(first_way(rows, ways_of(gpu_method::row_major_copy)).taken, way::folded);
}

TEST(Planner, ATeamsUpdatesInPlaceAreNeverHeldBack) {
  kernel_facts teams = kernel_with(doubles(1000, 3, false));
  teams.team_threads = 96;
  for (const way one : {way::spread, way::copy, way::queue, way::tile_1})
    EXPECT_EQ(served(teams, one), 1);
  EXPECT_EQ(served(teams, way::lasting_tile), 0);
  teams.arrays[0].may_wait = false;
  for (int i = 0; i < way_count; ++i) {
    const auto one = static_cast<way>(i);
    EXPECT_EQ(served(teams, one), one == way::folded || one == way::direct) << i;
  }
}

TEST(Planner, CopiesAndTilesKeepWithinTheirBounds) {
  EXPECT_EQ(served(kernel_with(doubles(million, 3, false)), way::copied_queue), 1);
  EXPECT_EQ(served(kernel_with(doubles(40 * million, 3, false)), way::copied_queue), 0);
  sent_array bounded = doubles(million, 3, false);
  bounded.options.memory_bound = 1000;
  for (const way one : {way::copied_queue, way::tile_2, way::lasting_tile})
    EXPECT_EQ(served(kernel_with(bounded), one), 0);
}

TEST(Planner, PartsShareABlocksScratchMemoryAndItsBlocksCoverThePoints) {
  std::mt19937 random(5);
  int queues = 0, tiles = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    kernel_facts kernel = kernel_with({}, (std::int64_t{1} << random() % 40) + trial % 2);
    kernel.array_count = 1 + trial % most_sent_arrays;
    for (sent_array& array : kernel.arrays) {
      const std::size_t row = 1 + random() % 12;
      array = doubles(row << random() % 20, row, random() % 2 == 0);
      array.options.method = static_cast<scatter_method>(random() % 4 == 0 ? random() % 5 : 0);
    }
    const block_plan plan = planner(kernel, static_cast<way>(random() % way_count)).plan().blocks;
    std::vector<bool> is_taken(plan.scratch_bytes / scratch_unit);
    for (const block_plan::part& part : plan.parts) {
      if (part.how.kind != sender::queue && part.how.kind != sender::tile) continue;
      ++(part.how.kind == sender::queue ? queues : tiles);
      ASSERT_EQ(part.how.kind, plan.kind);
      ASSERT_LE(part.bytes, part.distance);
      ASSERT_LE(part.distance, plan.scratch_bytes);
      for (std::uint32_t at = part.distance - part.bytes; at < part.distance; at += scratch_unit) {
        ASSERT_FALSE(is_taken[at / scratch_unit]);
        is_taken[at / scratch_unit] = true;
      }
      ASSERT_GE(std::int64_t{plan.blocks} * plan.threads * plan.rounds * plan.run, kernel.points);
      ASSERT_EQ(plan.threads % 64, 0);
    }
    ASSERT_LE(plan.scratch_bytes + scratch_unit, h100.block_scratch);
  }
  EXPECT_GT(std::min(queues, tiles), 400);
}

// A kernel whose times arrive at once. Its `speeds` are multiples of that with direct atomics.
struct simulated_kernel {
  using speeds = std::function<double(const way_facts&)>;

  kernel_facts facts = kernel_with(doubles(million, 3, false));
  timings history{way::folded, all_ways, true};

  double mean_speed(int calls, const speeds& speed_of) {
    double total = 0;
    for (int call = 0; call < calls; ++call) {
      const timings::step step = history.next(facts, true);
      const double time = 1 / speed_of(facts_of(step.taken));
      if (step.is_timed) history.record(time * 1e-3, facts.points);
      total += time;
    }
    return calls / total;
  }
};

double unsorted(const way_facts& one) {
  if (one.sends == sender::queue) return one.copies > 0 ? 1.5 + one.variant % 2 : 0.9;
  return one.sends == sender::tile ? 0.95 : 1;
}

double sorted(const way_facts& one) {
  if (one.sends == sender::tile) return one.run == 0 ? 1.1 : 2 + one.run / 4.0;
  return one.sends == sender::folded ? 1.6 : one.sends == sender::queue ? 1.3 : 1;
}

double nothing_pays(const way_facts& one) {
  return one.sends == sender::direct && one.copies == 0 ? 1
         : one.sends == sender::folded                  ? 0.9
                                                        : 0.6;
}

TEST(Timings, FindsTheQuickestWayAndFollowsAChange) {
  simulated_kernel kernel;
  kernel.mean_speed(20, unsorted);
  EXPECT_GT(kernel.mean_speed(2000, unsorted), 0.98 * 2.5);
  kernel.mean_speed(80, sorted);
  EXPECT_GT(kernel.mean_speed(2000, sorted), 0.98 * 4);
  kernel.mean_speed(80, unsorted);
  EXPECT_GT(kernel.mean_speed(2000, unsorted), 0.98 * 2.5);
}

TEST(Timings, ASmallKernelTriesScratchMemoryAtOnceOnlyForAReproducibleSum) {
  for (const bool is_binned : {false, true}) {
    simulated_kernel kernel;
    kernel.facts.points = 30000;
    kernel.facts.arrays[0].is_binned = is_binned;
    kernel.mean_speed(15, sorted);
    EXPECT_EQ(facts_of(kernel.history.in_use()).sends == sender::tile, is_binned);
  }
}

TEST(Timings, FindsAQueueThatMerges) {
  simulated_kernel kernel;
  const auto cells_repeat = [](const way_facts& one) { return one.merges ? 4 : unsorted(one); };
  kernel.mean_speed(80, cells_repeat);
  EXPECT_GT(kernel.mean_speed(2000, cells_repeat), 0.97 * 4);
}

TEST(Timings, TrialsThatAllLoseCostLittle) {
  simulated_kernel kernel;
  EXPECT_GT(kernel.mean_speed(20, nothing_pays), 0.9);
  EXPECT_GT(kernel.mean_speed(2000, nothing_pays), 0.98);
}

TEST(Timings, NoticesWhatOnlyAnotherWayWouldShow) {
  simulated_kernel kernel;
  const auto now_tiles_pay = [](const way_facts& one) {
    return one.sends == sender::tile ? 2 : nothing_pays(one);
  };
  kernel.mean_speed(20, nothing_pays);
  kernel.mean_speed(300, now_tiles_pay);
  EXPECT_GT(kernel.mean_speed(500, now_tiles_pay), 1.9);
}

TEST(Timings, ANarrowLossIsCheckedAtOnce) {
  simulated_kernel kernel;
  const auto folding_pays = [](const way_facts& one) {
    return one.sends == sender::folded ? 1.1 : nothing_pays(one);
  };
  kernel.mean_speed(2, nothing_pays);  // The first timed call is often a slow one.
  kernel.mean_speed(10, folding_pays);
  EXPECT_GT(kernel.mean_speed(10, folding_pays), 1.09);
}

TEST(Timings, NoiseCostsFewTrials) {
  simulated_kernel kernel;
  std::mt19937 random(3);
  int slow_calls = 0;
  const auto noisy = [&](const way_facts& one) {
    slow_calls += nothing_pays(one) < 0.9 ? 1 : 0;
    return nothing_pays(one) / (random() % 3 == 0 ? 1.2 : 0.9);
  };
  kernel.mean_speed(5000, noisy);
  EXPECT_LT(slow_calls, 250);
}

TEST(Timings, KeepsItsWayUntilATimeArrives) {
  simulated_kernel kernel;
  kernel.mean_speed(3, sorted);
  for (int call = 0; call < 10; ++call) {
    const timings::step step = kernel.history.next(kernel.facts, false);
    EXPECT_TRUE(step.taken == way::tile_2 && !step.is_timed);
  }
}

}  // namespace
