// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// What the guesses of warp.hpp make of the patterns of addresses that they are meant to tell apart.

#include "waves/wave.hpp"

#include <gtest/gtest.h>
#include <floatomic/detail/warp/gather.hpp>

#include <set>
#include <vector>

namespace waves {
namespace {

using floatomic::detail::spread;

constexpr lane_mask full_warp = 0xffffffff;
constexpr int far = 1 << 17;  // In floats: beyond a block's cache.

using pattern = int (*)(int lane);
int one_cell(int /*lane*/) { return 0; }
int in_order(int lane) { return lane; }
int reversed(int lane) { return 31 - lane; }
int permuted(int lane) { return lane * 13 % 32; }
int in_runs(int lane) { return lane / 4; }
int periodic(int lane) { return lane % 5; }
int one_duplicate(int lane) { return lane == 7 ? 6 : lane; }
int scattered(int lane) { return permuted(lane) * far; }
int scattered_and_few(int lane) { return periodic(lane) * far; }

// The answer, which all the lanes must share.
template <class Guess>
auto answer(Guess guess, pattern cell_of, lane_mask lanes = full_warp) {
  static const std::vector<float> cells(32 * far);
  std::mt19937_64 random;
  std::set<decltype(guess(nullptr))> answers;
  run_wave(lanes, meeting::together, random,
           [&](int lane) { answers.insert(guess(cells.data() + cell_of(lane))); });
  EXPECT_EQ(answers.size(), 1U);
  return *answers.begin();
}

bool many_share(const float* cell) { return sm_90::glance<false>(cell, sizeof(float)); }
bool any_share(const float* cell) { return sm_90::glance<true>(cell, sizeof(float)); }
bool crowded(const float* cell) { return sm_90::looks_crowded(cell, sizeof(float)); }

TEST(Guesses, AGlanceSeesSharedCells) {
  for (const pattern cells : {one_cell, in_runs, periodic}) EXPECT_TRUE(answer(many_share, cells));
  for (const pattern cells : {in_order, reversed, permuted, scattered}) {
    EXPECT_FALSE(answer(many_share, cells));
    EXPECT_FALSE(answer(any_share, cells));
  }
  EXPECT_FALSE(answer(many_share, one_duplicate));
  EXPECT_TRUE(answer(any_share, one_duplicate));
}

TEST(Guesses, AGlanceIgnoresMissingLanes) { EXPECT_FALSE(answer(any_share, in_order, 0x55555555)); }

std::uint32_t word_of(const float* cell) {
  return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(cell));
}

TEST(Guesses, FewCellsAreMatchedAndFarOnesVotedOn) {
  using floatomic::detail::sorting;
  const auto how = [](const float* cell) {
    const std::uint32_t word = word_of(cell);
    const unsigned lanes = sm_90::active();
    return sm_90::how_to_sort(lanes, word, sm_90::shuffle_up(lanes, word), sizeof(float), false);
  };
  EXPECT_EQ(answer(how, periodic), sorting::by_match);
  EXPECT_EQ(answer(how, scattered), sorting::by_votes);
  EXPECT_EQ(answer(how, scattered, full_warp >> 1), sorting::none);
  for (const pattern cells : {reversed, permuted}) EXPECT_EQ(answer(how, cells), sorting::none);
}

TEST(Guesses, LanesThatHavePartedFoldAnAddOnlyIfManyShare) {
  namespace detail = floatomic::detail;
  const auto folds = [](const float* cell) {
    using form = detail::by_value<detail::add_op, detail::settings<>, float>;
    const detail::meeting<sm_90> met{sm_90::active(), sm_90::id()};
    detail::group_links links{met.nobody(), met.id};
    float value = 1;
    return detail::gather<form, true>(met, detail::key_of(cell), value, links);
  };
  EXPECT_TRUE(answer(folds, one_duplicate));
  EXPECT_FALSE(answer(folds, one_duplicate, full_warp >> 1));
  for (const pattern cells : {one_cell, in_runs, scattered_and_few})
    EXPECT_TRUE(answer(folds, cells, full_warp >> 1));
}

TEST(Guesses, OnlyDenseStreamsWithFewLanesOnACellGoUnfolded) {
  const auto are_dense = [](const float* cell) {
    return sm_90::run_densely(word_of(cell), sizeof(float));
  };
  const pattern in_threes = [](int lane) { return lane / 3; };
  const pattern three_streams = [](int lane) { return lane % 3 * 500 + lane / 3; };
  const pattern rows_in_sixes = [](int lane) { return lane / 6 * 3; };
  for (const pattern cells : {in_threes, three_streams}) EXPECT_TRUE(answer(are_dense, cells));
  for (const pattern cells : {one_cell, rows_in_sixes, scattered, scattered_and_few})
    EXPECT_FALSE(answer(are_dense, cells));
}

TEST(Guesses, FewCellsRepeatOftenWhereverTheyLie) {
  const auto repeats = [](const float* cell) { return sm_90::repeat_often(~0U, word_of(cell)); };
  for (const pattern cells : {one_cell, in_runs, scattered_and_few})
    EXPECT_TRUE(answer(repeats, cells));
  for (const pattern cells : {in_order, permuted}) EXPECT_FALSE(answer(repeats, cells));
}

TEST(Guesses, ASurveyNeedsAFullWarp) {
  EXPECT_EQ(answer(sm_90::survey, in_order), spread::one_each);
  EXPECT_EQ(answer(sm_90::survey, in_runs), spread::runs);
  EXPECT_EQ(answer(sm_90::survey, permuted), spread::unknown);
  EXPECT_EQ(answer(sm_90::survey, scattered), spread::scattered);
  EXPECT_EQ(answer(sm_90::survey, scattered, full_warp >> 1), spread::unknown);
}

TEST(Guesses, FewCellsLookCrowded) {
  for (const pattern cells : {one_cell, periodic, scattered_and_few}) {
    EXPECT_TRUE(answer(crowded, cells));
  }
  for (const pattern cells : {in_order, in_runs, permuted, scattered}) {
    EXPECT_FALSE(answer(crowded, cells));
  }
  EXPECT_FALSE(answer(crowded, one_cell, bit(5)));
}

TEST(Guesses, AnIntegerInstructionIsSparedOnlyOnHotCells) {
  EXPECT_TRUE(answer(sm_90::ten_share, one_cell));
  EXPECT_FALSE(answer(sm_90::ten_share, one_cell, 0xff000000));
  for (const pattern cells : {in_order, in_runs, periodic}) {
    EXPECT_FALSE(answer(sm_90::ten_share, cells));
  }
  for (const pattern cells : {one_cell, periodic}) {
    EXPECT_TRUE(answer(sm_90::looks_hot, cells));
  }
  for (const pattern cells : {in_order, reversed, in_runs, scattered, scattered_and_few}) {
    EXPECT_FALSE(answer(sm_90::looks_hot, cells));
  }
  EXPECT_FALSE(answer(sm_90::looks_hot, one_cell, bit(5)));
}

}  // namespace
}  // namespace waves
