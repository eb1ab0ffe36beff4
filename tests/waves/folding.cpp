// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The folding algorithms by themselves, on random sets of lanes and random addresses.

#include "waves/wave.hpp"

#include <floatomic/detail/warp/fold.hpp>
#include <floatomic/detail/warp/transpose.hpp>

#include <gtest/gtest.h>

#include <array>
#include <stdexcept>
#include <utility>
#include <vector>

namespace waves {
namespace {

namespace detail = floatomic::detail;

constexpr int trials = 200;
constexpr std::size_t cell_count = 64;
constexpr detail::folding when = detail::folding::if_many_share;

// The map x -> scale * x + shift. Composing is associative but not commutative, so a value shows
// which lanes it holds, and in which order.
struct affine {
  std::uint32_t scale, shift;
  bool operator==(affine other) const { return scale == other.scale && shift == other.shift; }
};

affine compose(affine earlier, affine later) {
  return {later.scale * earlier.scale, later.scale * earlier.shift + later.shift};
}

struct compose_op {
  static constexpr bool selects = false;

  template <class S>
  static bool apply(affine& cell, affine value) {
    cell = compose(cell, value);
    return true;
  }
};

template <class Op, class T>
using form = detail::by_value<Op, detail::settings<>, T>;

template <class T>
struct per_lane : std::array<T, 64> {
  T& operator[](int lane) { return this->at(static_cast<std::size_t>(lane)); }
};

template <class Lanes>
struct Folding : testing::Test {
  std::mt19937_64 random{Lanes::width};
  lane_mask active = 0;
  std::vector<int> lanes;
  per_lane<std::size_t> cell_of{};
  bool folds = false;
  int folded_waves = 0;

  // Masks are full, dense, even, sparse, or the two end lanes. Addresses come in runs of any
  // length.
  void draw(int trial) {
    const lane_mask a = random(), b = random(), c = random();
    const lane_mask masks[] = {~lane_mask{0}, a | b, a, a & b & c, 1 | bit(Lanes::width - 1)};
    active = (masks[trial % 5] & ~lane_mask{0} >> (64 - Lanes::width)) |
             (trial % 2 == 0 ? bit(static_cast<int>(random() % Lanes::width)) : bit(0));
    const std::size_t run = bit(static_cast<int>(random() % 8));
    const std::size_t spread = bit(static_cast<int>(random() % 7));
    std::size_t cell = 0;
    lanes.clear();
    for (int lane = 0; lane < Lanes::width; ++lane) {
      if (random() % run == 0) cell = random() % spread;
      cell_of[lane] = cell;
      if (has(active, lane)) lanes.push_back(lane);
    }
  }

  // Asks the lanes' own guess whether they will fold on these cells.
  template <class Cell>
  void guess(const Cell* cells) {
    run_wave(active, meeting::together, random, [&](int lane) {
      folds = detail::is_worth_folding<Lanes, when>(cells + cell_of[lane]);
    });
    folded_waves += folds ? 1 : 0;
  }

  // The lanes that must share an update with this one: all on its cell, or else its run.
  std::vector<int> group_of(int member, bool thorough) {
    if (!folds) return {member};
    std::vector<int> group;
    for (const int lane : lanes) {
      if (cell_of[lane] == cell_of[member]) {
        group.push_back(lane);
      } else if (!thorough) {
        if (lane > member) break;
        group.clear();
      }
    }
    return group;
  }

  // Unsorted addresses are matched, where the lanes can.
  bool is_matched() {
    bool descends = false;
    for (std::size_t i = 1; i < lanes.size(); ++i)
      descends |= cell_of[lanes[i]] < cell_of[lanes[i - 1]];
    return Lanes::matches && descends;
  }

  affine any_affine() {
    return {static_cast<std::uint32_t>(random() | 1), static_cast<std::uint32_t>(random())};
  }

  template <bool Returns>
  void check_fold() {
    std::array<affine, cell_count> cells;
    per_lane<affine> values, returned;
    for (affine& x : cells) x = any_affine();
    for (affine& x : values) x = any_affine();
    auto expected = cells;
    guess(cells.data());
    std::vector<int> leaders;
    per_lane<int> syncs_before{}, syncs_in_all{};

    run_wave(active, meeting::together, random, [&](int lane) {
      affine& cell = cells[cell_of[lane]];
      const auto update = [&](affine total) {
        leaders.push_back(lane);
        syncs_before[lane] = syncs_so_far();
        return std::exchange(cell, compose(cell, total));
      };
      const detail::lane_fold<Lanes, form<compose_op, affine>, Returns, when> fold(&cell,
                                                                                   values[lane]);
      returned[lane] = fold.old_value(fold.leads() ? update(fold.total()) : affine{});
      syncs_in_all[lane] = syncs_so_far();
    });

    lane_mask served = 0;
    for (const int leader : leaders) {
      const std::vector<int> group = group_of(leader, is_matched());
      // A lane's own accesses must stay on their side of an update made on its behalf.
      ASSERT_TRUE(group.size() == 1 ||
                  (0 < syncs_before[leader] && syncs_before[leader] < syncs_in_all[leader]));
      for (const int lane : group) {
        ASSERT_FALSE(has(served, lane)) << "two updates for the group of lane " << lane;
        served |= bit(lane);
        affine& cell = expected[cell_of[lane]];
        ASSERT_TRUE(!Returns || returned[lane] == cell) << "in lane " << lane;
        cell = compose(cell, values[lane]);
      }
    }
    ASSERT_EQ(served, active);
    ASSERT_TRUE(cells == expected);
  }

  template <int Count>
  void check_transposition() {
    std::array<std::array<std::uint64_t, Count>, cell_count> cells{}, expected{};
    per_lane<detail::pack<std::uint64_t, Count>> values;
    int adds = 0, expected_adds = 0;
    per_lane<std::vector<std::ptrdiff_t>> columns;
    per_lane<std::uint64_t*> rows{};
    guess(cells.data());
    for (const int lane : lanes) {
      for (std::uint64_t& x : values[lane].at) x = random();
      // The others only carry.
      if (group_of(lane, is_matched()).back() != lane) continue;
      rows[lane] = cells[cell_of[lane]].data();
      for (int i = 0; i < Count; ++i) expected[cell_of[lane]][i] += values[lane].at[i];
      expected_adds += Count;
    }
    run_wave(active, meeting::together, random, [&](int lane) {
      const auto add = [&](std::uint64_t* to, std::uint64_t x) {
        *to += x, ++adds;
        columns[lane].push_back((to - cells[0].data()) % Count);
      };
      detail::meet<Lanes>([&](detail::meeting<Lanes> met) {
        detail::transpose_and_add(met, rows[lane], values[lane], add);
      });
    });
    // Each lane of a crew serves one column, so that a row leaves in one instruction.
    for (std::size_t i = 0; i < lanes.size() / Count * Count; ++i) {
      for (const std::ptrdiff_t column : columns[lanes[i]]) ASSERT_EQ(column, i % Count);
    }
    ASSERT_EQ(adds, expected_adds);
    ASSERT_TRUE(cells == expected);
  }

  template <class... Checks>
  void on_random_waves(Checks... checks) {
    for (int trial = 0; trial < trials && !HasFailure(); ++trial) {
      draw(trial);
      SCOPED_TRACE(testing::Message() << "trial " << trial << ", lanes " << std::hex << active);
      ((this->*checks)(), ...);
    }
    EXPECT_GT(folded_waves, trials / 2);
  }
};

using all_lanes = testing::Types<amd_64, amd_32, sm_70, sm_90>;
TYPED_TEST_SUITE(Folding, all_lanes, );

TYPED_TEST(Folding, GroupsUpdateOnceInLaneOrder) {
  this->on_random_waves(&TestFixture::template check_fold<true>,
                        &TestFixture::template check_fold<false>);
}

TYPED_TEST(Folding, TransposedRowsAddEachMemberOnce) {
  this->on_random_waves(&TestFixture::template check_transposition<2>,
                        &TestFixture::template check_transposition<3>,
                        &TestFixture::template check_transposition<4>);
}

TEST(Simulator, CatchesWhatAGpuWouldNotForgive) {
  std::mt19937_64 random;
  const auto waits_for_a_lane_that_left = [](int lane) {
    if (lane == 0) amd_64::ballot(0b11, true);
  };
  const auto reads_an_inactive_lane = [](int) { amd_64::shuffle(amd_64::active(), 0, 2); };
  EXPECT_THROW(run_wave(0b11, meeting::together, random, waits_for_a_lane_that_left),
               std::logic_error);
  EXPECT_THROW(run_wave(0b11, meeting::together, random, reads_an_inactive_lane), std::logic_error);
}

}  // namespace
}  // namespace waves
