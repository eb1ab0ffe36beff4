// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The public calls, from both arms of an `if`, while the lanes of a warp split and regroup. This
// file is built without inlining, so the two arms share all the code that they can.

#include "waves/backend.hpp"

#include <algorithm>
#include <vector>

namespace waves {
namespace {

constexpr int trials = 200, width = 32;
constexpr std::size_t cell_count = 40;

// A type of this file alone, so that the linker takes no inlined code from another.
struct own_instructions : simulated_instructions<unsigned, width, true, true> {};
using own_warp = fa::detail::guessing_warp<own_instructions>;

using native = fa::policy<simulated<own_warp, true>>;
using looping = fa::policy<simulated<own_warp, false>>;
using plain = fa::policy<fa::thread_scope>;

template <class Member, int Count>
struct members {
  Member at[Count];

  bool operator==(const members& other) const { return std::equal(at, at + Count, other.at); }
};

}  // namespace
}  // namespace waves

template <class Member, int Count>
struct floatomic::memberwise<waves::members<Member, Count>> : floatomic::members<Member, Count> {};

namespace waves {
namespace {

// Runs `call(cell, is_first_arm, x, policy)` in each lane, and expects what plain code gives. Some
// groups of 8 lanes share a cell and the others are spread, so the lanes' guesses differ.
template <class Cell, class Policy = native, class Call>
void expect_as_plain_code(Call call, std::size_t spacing = 1) {
  std::mt19937_64 random;
  std::vector<Cell> cells(cell_count * spacing), expected(cell_count);
  for (int trial = 0; trial < trials; ++trial) {
    const lane_mask sharing_groups = random(), dice = random();
    const std::size_t shift = random() % cell_count;
    const auto shares = [&](int lane) { return has(sharing_groups, lane / 8); };
    const auto make_call = [&](Cell* first, std::size_t step, int lane, auto policy) {
      const auto number = static_cast<std::size_t>(shares(lane) ? lane / 8 : lane * 13);
      call(first + (number + shift) % cell_count * step,
           trial % 2 == 0 ? shares(lane) : has(dice, lane), static_cast<float>(trial + lane),
           policy);
    };
    run_wave(bit(width) - 1, meeting::split, random,
             [&](int lane) { make_call(cells.data(), spacing, lane, Policy{}); });
    for (int lane = 0; lane < width; ++lane) make_call(expected.data(), 1, lane, plain{});
    for (std::size_t i = 0; i < cell_count; ++i) {
      ASSERT_TRUE(cells[i * spacing] == expected[i]) << "cell " << i << " in trial " << trial;
    }
  }
}

template <class Member, int Count>
void add_in_both_arms() {
  using cell_type = members<Member, Count>;
  expect_as_plain_code<cell_type>([](cell_type* cell, bool is_first_arm, float x, auto policy) {
    cell_type value;
    for (Member& member : value.at) member = x++;
    if (is_first_arm) {
      fa::atomic_add(cell, value, policy);
    } else {
      fa::atomic_sub(cell, value, policy);
      fa::atomic_add(cell, value, policy);
    }
  });
}

TEST(Regrouping, DoublesTravelTransposed) {
  add_in_both_arms<double, 2>();
  add_in_both_arms<double, 3>();
}

TEST(Regrouping, FloatsTravelInAlignedVectors) {
  vector_adds = {};
  add_in_both_arms<float, 3>();
  EXPECT_GT(vector_adds[2], 0);
  add_in_both_arms<float, 4>();
  EXPECT_GT(vector_adds[4], 0);
}

// Each operation has a member of its own, so the order of the lanes does not matter.
const auto unlike_calls = [](members<float, 3>* cell, bool is_first_arm, float x, auto policy) {
  if (is_first_arm) {
    fa::atomic_max(&cell->at[0], x, policy);
    fa::atomic_fetch_add(&cell->at[1], x, policy);
  } else {
    fa::atomic_fetch_min(&cell->at[2], -x, policy);
  }
};

TEST(Regrouping, UnlikeOperationsStayApart) {
  expect_as_plain_code<members<float, 3>>(unlike_calls);
  expect_as_plain_code<members<float, 3>, looping>(unlike_calls);
}

TEST(Regrouping, AVoteAfterASurveyFindsAllItsLanes) {
  constexpr std::size_t beyond_the_cache = 1 << 15;
  expect_as_plain_code<members<float, 3>>(unlike_calls, beyond_the_cache);
}

TEST(Clusters, AnotherBlocksCellTakesTheLoop) {
  std::mt19937_64 random;
  run_wave(bit(width) - 1, meeting::split, random,
           [](int lane) { fa::atomic_max(&remote_cell, lane, native{}); });
  EXPECT_EQ(remote_cell, width - 1);
}

}  // namespace
}  // namespace waves
