// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Reproducible terms through a GPU's lanes, which here also take turns at each atomic.

#include "exact_sum/terms.hpp"
#include "waves/backend.hpp"

#include <floatomic/detail/scatter/senders/send.hpp>
#include <floatomic/local_sum.hpp>

#include <vector>

namespace waves {
namespace {

using fa::detail::word64;

int adds_so_far = 0;

template <class Lanes>
struct interrupted : fa::detail::option<fa::detail::axis::backend> {};

template <class Lanes>
struct interrupted_primitives : simulated_primitives<Lanes, true> {
  using base = simulated_primitives<Lanes, true>;

  template <class S, bool Returns, class Number>
  static Number add(Number* cell, Number value) {
    execute(instruction::sync, bit(lane_id()));
    ++adds_so_far;
    return base::template add<S, Returns>(cell, value);
  }

  template <class S, class Word>
  static Word compare_exchange(Word* cell, Word expected, Word desired) {
    execute(instruction::sync, bit(lane_id()));
    return base::template compare_exchange<S>(cell, expected, desired);
  }
};

}  // namespace
}  // namespace waves

template <class Lanes, class Host>
struct floatomic::detail::primitives_of<waves::interrupted<Lanes>, Host> {
  using type = waves::interrupted_primitives<Lanes>;
};

namespace waves {
namespace {

constexpr std::int64_t cells = 4;

template <class Real, class S>
struct binned_array {
  using sums_type = fa::detail::binned_cells<S>;
  alignas(
      16) word64 words[fa::detail::binned_header::words + sums_type::words_for_cell * cells] = {};
  const sums_type sums{words, cells};

  void add(std::int64_t cell, Real x) const {
    fa::detail::send_term_by<fa::detail::sender::folded>(0, sums, cell, x);
  }

  Real value(std::int64_t cell) const {
    unsigned errors = 0;
    return sums.read(cell).added_to(Real{0}, errors);
  }
};

template <class Real>
struct serial_array {
  fa::local_sum<Real> sums[cells];

  void add(std::int64_t cell, Real x) { sums[cell] += x; }
  Real value(std::int64_t cell) const { return sums[cell].value(); }
};

// The lanes add terms of many sizes to two arrays, and must leave what one thread would.
template <class Real, class Lanes>
void expect_serial_sums() {
  using S = fa::detail::settings<interrupted<Lanes>>;
  constexpr std::size_t width = Lanes::width, rounds = 4;
  std::mt19937_64 random;
  for (unsigned trial = 0; trial < 120; ++trial) {
    const lane_mask all = ~lane_mask{0} >> (64 - width);
    const lane_mask lanes = trial % 3 == 0 ? (random() & all) | 1 : all;
    auto values = terms::draw<Real>(random, width * rounds, 100, trial % 4 == 0 ? 3 : 230, false);
    // The large terms cancel, so that the lowest bins show.
    for (std::size_t i = 0; i < values.size(); i += 2) {
      if (std::abs(values[i]) > 1e15F || std::abs(values[i + 1]) > 1e15F)
        values[i + 1] = -values[i];
    }
    const std::uint64_t salt = random();
    const auto add_all = [&](auto& arrays, int id) {
      const auto lane = static_cast<std::size_t>(id);
      for (std::size_t round = 0; round < rounds; ++round) {
        const std::size_t pick = trial % 5 < 2 ? lane / 9 : salt >> lane;
        arrays[trial % 7 == 0 ? lane % 2 : 0].add(static_cast<std::int64_t>(pick % cells),
                                                  values[lane * rounds + round]);
      }
    };
    binned_array<Real, S> shared[2];
    serial_array<Real> serial[2];
    run_wave(lanes, trial % 2 == 0 ? meeting::together : meeting::split, random,
             [&](int id) { add_all(shared, id); });
    for (int id = 0; id < Lanes::width; ++id) {
      if (has(lanes, id)) add_all(serial, id);
    }
    for (std::int64_t i = 0; i < 2 * cells; ++i)
      ASSERT_EQ(shared[i % 2].value(i / 2), serial[i % 2].value(i / 2)) << "trial " << trial;
  }
}

TEST(Digits, ReachBinnedCellsOnceWhileTheBinsRise) {
  expect_serial_sums<double, sm_90>();
  expect_serial_sums<float, amd_64>();
}

// A word holds some 256 of the largest digits.
TEST(Digits, ThatMakeAWordWrapAreKept) {
  for (const double term : {65535.1, -65535.1}) {
    binned_array<double, fa::detail::settings<interrupted<sm_90>>> array;
    std::mt19937_64 random;
    for (int round = 0; round < 32; ++round) {
      run_wave(bit(32) - 1, round % 2 == 0 ? meeting::together : meeting::split, random,
               [&](int) { array.add(1, term); });
    }
    EXPECT_EQ(array.value(1), 1024 * term);
  }
}

TEST(Digits, OfLanesOnOneCellAreFolded) {
  binned_array<double, fa::detail::settings<interrupted<sm_90>>> array;
  std::mt19937_64 random;
  const auto add = [&](int) { array.add(0, 0.1); };
  run_wave(bit(32) - 1, meeting::together, random, add);
  adds_so_far = 0;
  run_wave(bit(32) - 1, meeting::together, random, add);
  EXPECT_EQ(adds_so_far, 2);
  EXPECT_EQ(array.value(0), 6.4);
}

}  // namespace
}  // namespace waves
