// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The choice of method on the host, for machines that the tests do not run on.

#include <floatomic/detail/scatter/host_method.hpp>

#include <gtest/gtest.h>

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

TEST(HostMethod, TimesSettleWhatCountsCannot) {
  for (const bool do_copies_win : {true, false}) {
    target_facts target = doubles(million);
    int losses = 0;
    for (int call = 0; call < 1000; ++call) {
      const bool has_copies = on_threads(16, target, million) == method::private_copies;
      losses += has_copies != do_copies_win ? 1 : 0;
      target.touched_before = 16 * million;
      target.trials.record(has_copies, call == 0 ? 100 : has_copies == do_copies_win ? 1 : 3);
    }
    EXPECT_GT(losses, 1);
    EXPECT_LE(losses, 8);
  }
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

}  // namespace
