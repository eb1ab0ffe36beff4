// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Rows on their way from a kernel's `+=` to memory: gathered, folded, transposed and tiled.

#include "waves/backend.hpp"

#include <floatomic/detail/scatter/senders/held_row.hpp>
#include <floatomic/detail/scatter/senders/send.hpp>
#include <floatomic/detail/scatter/senders/tiled_block.hpp>

#include <optional>
#include <vector>

namespace waves {
namespace {

namespace detail = fa::detail;
using detail::pack;

alignas(16) char scratch[64 << 10];

// Other lanes may run between a lane's look at a key and its claim.
template <class Lanes>
struct pausing_primitives : simulated_primitives<Lanes, true> {
  static constexpr bool addresses_scratch = true, has_tiles = true;

  static char* scratch_end() { return std::end(scratch); }
  static int thread_in_block() { return lane_id(); }

  static std::uint32_t load_scratch(const std::uint32_t* cell) {
    const std::uint32_t found = *cell;
    execute(instruction::sync, bit(lane_id()));
    return found;
  }

  static std::uint32_t compare_exchange_scratch(std::uint32_t* cell, std::uint32_t expected,
                                                std::uint32_t desired) {
    return *cell == expected ? std::exchange(*cell, desired) : *cell;
  }

  template <class Number>
  static void add_scratch(Number* cell, Number value) {
    *cell += value;
  }
};

template <class Lanes>
struct pausing : detail::option<detail::axis::backend> {};

}  // namespace
}  // namespace waves

template <class Lanes, class Host>
struct floatomic::detail::primitives_of<waves::pausing<Lanes>, Host> {
  using type = waves::pausing_primitives<Lanes>;
};

namespace waves {
namespace {

constexpr int rows = 300, columns = 6, trials = 60;

template <class Lanes, class T>
struct matrix {
  using settings = detail::settings<pausing<Lanes>>;
  static constexpr int rank = 2, row_width = detail::widest_row;
  static constexpr std::size_t fixed_columns = 0;

  struct cell {
    using value_type = T;
    T* address;

    T* position() const { return address; }
    template <class By>
    void contribute(T x) const {
      detail::update<By, false, settings>(address, x);
    }
  };

  T* data;
  std::int64_t row_stride, column_stride;
  std::vector<int>* released;  // The length of each row.
  std::uint32_t tile = 0;
  bool may_hold = true;

  bool holds_rows() const { return may_hold; }

  cell operator()(int row, int column) const {
    return {data + row * row_stride + column * column_stride};
  }

  template <int Count>
  void add_row(T* first, const pack<T, Count>& values) const {
    released->push_back(Count);
    detail::send<settings>(data, first - data, column_stride, values, tile);
  }
};

template <class Cells, class T>
void add(const detail::row_gatherer<Cells>& gatherer, int row, int column, T x) {
  const auto cell = gatherer(row, column);
  cell.link(gatherer);
  cell.template contribute<detail::add_op>(x);
}

template <class Lanes, class T>
struct machine {
  using lanes = Lanes;
  using value = T;
};

template <class Machine>
struct Rows : testing::Test {
  using lanes = typename Machine::lanes;
  using T = typename Machine::value;
  using cells = matrix<lanes, T>;

  std::mt19937_64 random{7};
  std::vector<T> actual = std::vector<T>(rows * columns), expected = actual;
  std::vector<int> released;

  cells in_layout(bool is_row_major) {
    return {actual.data(), is_row_major ? columns : 1, is_row_major ? 1 : rows, &released};
  }

  // Each lane adds a few stretches of rows, as in a neighbour list. The rows are in order, few, or
  // anywhere.
  void run_kernel(const cells& target, int trial) {
    const lane_mask all = ~lane_mask{0} >> (64 - lanes::width);
    const auto how = lanes::matches && trial % 2 == 0 ? meeting::split : meeting::together;
    const bool is_ragged = trial % 4 == 0 && how == meeting::split;
    const std::uint64_t shared_dice = random();
    run_wave(trial % 5 < 3 ? all : (random() | 1) & all, how, random, [&](int lane) {
      const detail::row_gatherer<cells> gatherer(target);
      std::mt19937_64 dice(is_ragged ? random() : shared_dice);
      for (auto stretches = 1 + dice() % 3; stretches > 0; --stretches) {
        const int pattern = trial / 2 % 3, anywhere = static_cast<int>(random() % rows);
        // A lone stretch of each row, so that lanes in step make the same calls.
        const int row = (pattern == 0   ? lane / 3
                         : pattern == 1 ? anywhere % 4
                                        : anywhere) /
                            3 * 3 +
                        static_cast<int>(stretches) - 1;
        const auto first = static_cast<int>(dice() % columns);
        const int end =
            first + 1 + static_cast<int>(dice() % static_cast<unsigned>(columns - first));
        for (int column = first; column < end; ++column) {
          const auto x = static_cast<T>(1 + random() % 9);
          expected[static_cast<std::size_t>(target(row, column).address - actual.data())] += x;
          add(gatherer, row, column, x);
        }
      }
    });
  }
};

using machines =
    testing::Types<machine<sm_90, double>, machine<sm_90, float>, machine<amd_64, double>>;
TYPED_TEST_SUITE(Rows, machines, );

TYPED_TEST(Rows, ReachMemoryOnceInEitherLayout) {
  for (int trial = 0; trial < 2 * trials; ++trial) {
    this->run_kernel(this->in_layout(trial < trials), trial);
    ASSERT_EQ(this->actual, this->expected) << "in trial " << trial;
  }
  for (const int length : {1, 2, 3, 4})
    EXPECT_GT(std::count(this->released.begin(), this->released.end(), length), 0);
}

TYPED_TEST(Rows, AreNotHeldWhereUpdatesMustLandAtOnce) {
  auto target = this->in_layout(true);
  target.may_hold = false;
  for (int trial = 0; trial < trials; ++trial) this->run_kernel(target, trial);
  EXPECT_EQ(this->actual, this->expected);
  EXPECT_TRUE(this->released.empty());
}

// A hashed tile so small that rows collide and miss, and dense ones with copies and with a skew.
template <class Cells>
detail::tile_layout tile_for(const Cells& target, int which) {
  detail::tile_layout layout;
  layout.array = target.data;
  layout.kind = detail::kind_of_number<std::remove_pointer_t<decltype(target.data)>>;
  layout.stride = static_cast<std::uint32_t>(target.column_stride);
  layout.width = detail::widest_row;
  layout.size = which == 0 ? detail::fewest_tile_entries : rows * columns;
  layout.copies = which == 0 ? 0 : which == 1 ? 2 : 1;
  if (which != 1) layout.shift = 2;
  layout.distance = static_cast<std::uint32_t>(layout.bytes());
  return layout;
}

TYPED_TEST(Rows, PassThroughATileOnce) {
  using S = typename TestFixture::cells::settings;
  int stale_tiles = 0;
  for (int round = 0; round < 12; ++round) {
    auto target = this->in_layout(round % 2 == 0);
    const detail::tile_layout layout = tile_for(target, round % 3);
    target.tile = layout.distance;
    *detail::tile_at<S>(target.tile) = layout;
    const auto take = [&](detail::tile_step step) {
      bool is_stale = false;
      run_wave(7, meeting::split, this->random, [&](int lane) {
        is_stale = detail::step_tile<S>(target.tile, step, static_cast<std::uint32_t>(lane), 3);
      });
      return is_stale;
    };
    take(detail::tile_step::clear);
    for (int trial = 0; trial < trials / 4; ++trial) this->run_kernel(target, trial + round);
    ASSERT_NE(this->actual, this->expected) << "the tile holds nothing";
    stale_tiles += take(detail::tile_step::ask_if_stale) ? 1 : 0;
    take(detail::tile_step::drain_all);
    ASSERT_EQ(this->actual, this->expected) << "in round " << round;
  }
  EXPECT_GT(stale_tiles, 0);
}

// A block of one warp.
struct simulated_block {
  int number;

  int team_rank() const { return lane_id(); }
  int league_rank() const { return number; }
  void team_barrier() const { execute(instruction::sync, bit(32) - 1); }
};

using Blocks = Rows<machine<sm_90, double>>;

// So many rows that the tile goes stale, and is drained on the way.
TEST_F(Blocks, VisitEachPointOnceAndLeaveNothingInTheirTiles) {
  const cells target = in_layout(true);
  const detail::block_plan plan{{tile_for(target, 0)}, 1, 32, 2, 40, 2500, 1280, 32, 0, true};
  for (const int block : {0, 1}) {
    run_wave(bit(32) - 1, meeting::split, random, [&](int /*lane*/) {
      detail::run_tiled_block<cells::settings>(
          plan, simulated_block{block}, [&](std::int64_t point) {
            detail::send<cells::settings>(actual.data(), point * 37 % rows * columns, 1,
                                          pack<double, 2>{{1, 2}}, plan.tiles[0].distance);
          });
    });
  }
  for (std::size_t point = 0; point < 2500; ++point) {
    expected[point * 37 % rows * columns] += 1;
    expected[point * 37 % rows * columns + 1] += 2;
  }
  EXPECT_EQ(actual, expected);
}

using Gatherer = Rows<machine<sm_90, double>>;

TEST_F(Gatherer, CopiesAndOldCellsLoseAndRepeatNothing) {
  run_wave(1, meeting::together, random, [&](int /*lane*/) {
    std::optional<detail::row_gatherer<cells>> first(std::in_place, in_layout(true));
    add(*first, 0, 0, 1.0);
    add(*first, 0, 1, 2.0);
    EXPECT_EQ(actual[0], 0) << "the row is held back";
    auto second = *first;
    add(second, 0, 2, 4.0);
    second = *first;
    const auto earlier = (*first)(0, 3), survivor = (*first)(0, 4);
    earlier.link(*first);
    survivor.link(*first);
    first.reset();
    earlier.contribute<detail::add_op>(8);
    survivor.contribute<detail::sub_op>(16);
  });
  EXPECT_EQ(released, (std::vector<int>{1, 2}));
  actual.resize(columns);
  EXPECT_EQ(actual, (std::vector<double>{1, 2, 4, 8, -16, 0}));
}

}  // namespace
}  // namespace waves
