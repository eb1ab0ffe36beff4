// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Integers through a GPU's lanes and instructions.

#include "waves/backend.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace waves {
namespace {

using fa::detail::combined, fa::detail::settings, fa::detail::update;
using fa::detail::max_op, fa::detail::min_op, fa::detail::mul_op, fa::detail::sub_op;

// The calls on one cell must chain: in some order, each finds what the one before it left.
template <class Op, class Lanes, class T>
void expect_a_chain() {
  using S = settings<simulated<Lanes, true>>;
  std::mt19937_64 random;
  for (int trial = 0; trial < 40; ++trial) {
    const auto start = static_cast<T>(random());
    T cell = start, expected = start;
    std::vector<T> values(32), before(32), after(32);
    for (T& value : values) value = static_cast<T>(random());
    run_wave(bit(32) - 1, trial % 2 == 0 ? meeting::together : meeting::split, random, [&](int id) {
      const auto lane = static_cast<std::size_t>(id);
      before[lane] = update<Op, true, S>(&cell, values[lane]);
      after[lane] = combined<Op, S>(before[lane], values[lane]);
    });
    for (const T value : values) expected = combined<Op, S>(expected, value);
    ASSERT_EQ(cell, expected);
    before.push_back(cell);
    after.push_back(start);
    ASSERT_TRUE(std::is_permutation(before.begin(), before.end(), after.begin()));
  }
}

TEST(Integers, FoldAsIfOneByOne) {
  expect_a_chain<max_op, sm_90, int>();
  expect_a_chain<min_op, sm_90, long>();
  expect_a_chain<max_op, sm_90, std::uint64_t>();
  expect_a_chain<min_op, sm_90, std::int8_t>();
  expect_a_chain<min_op, amd_32, unsigned>();
  expect_a_chain<sub_op, sm_90, int>();
  expect_a_chain<mul_op, amd_32, long>();
}

}  // namespace
}  // namespace waves
