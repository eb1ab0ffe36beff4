// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Rows on their way from a kernel's `+=` to memory: gathered, folded, transposed and cached.

#include "waves/backend.hpp"

#include <floatomic/detail/update/row_cache.hpp>
#include <floatomic/detail/update/row_gatherer.hpp>

#include <optional>
#include <vector>

namespace waves {
namespace {

namespace detail = fa::detail;
using detail::pack;

// Other lanes may run between a lane's look at a key and its claim.
template <class Lanes>
struct pausing_primitives : simulated_primitives<Lanes, true> {
  static constexpr bool addresses_scratch = true;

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
  const detail::row_cache<T, settings>* cache = nullptr;

  cell operator()(int row, int column) const {
    return {data + row * row_stride + column * column_stride};
  }

  template <int Count>
  void add_row(T* first, const pack<T, Count>& values) const {
    released->push_back(Count);
    if (cache == nullptr) return detail::add_row<settings>(first, column_stride, values);
    cache->update(data, static_cast<std::uint32_t>(first - data), column_stride,
                  detail::scratch_row<detail::add_op, settings, T, Count>{values});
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

// The table is so small that rows collide and miss.
TYPED_TEST(Rows, PassThroughACacheOnce) {
  using Real = typename TestFixture::T;
  const detail::cache_geometry size{detail::cache_geometry::fewest_entries, 4, 2};
  std::vector<Real> memory(size.bytes(sizeof(Real)) / sizeof(Real) + 1);
  const detail::row_cache<Real, typename TestFixture::cells::settings> cache{memory.data(), size};
  cache.clear(0, 1, 0);
  int cells_drained = 0, stale_tables = 0;
  for (int round = 0; round < 8; ++round) {
    auto target = this->in_layout(round % 2 == 0);
    target.cache = &cache;
    for (int trial = 0; trial < trials / 4; ++trial) this->run_kernel(target, trial + round);
    stale_tables += cache.is_stale() ? 1 : 0;
    for (const int thread : {2, 0, 1}) {
      cache.drain(thread, 3, target.column_stride, 0, [&](std::int64_t offset, Real total) {
        if (total == 0) return;
        this->actual.at(static_cast<std::size_t>(offset)) += total;
        ++cells_drained;
      });
    }
    cache.forget_keys(0, 1);
    ASSERT_FALSE(cache.is_stale());
    ASSERT_EQ(this->actual, this->expected) << "in round " << round;
  }
  EXPECT_GT(cells_drained, 500);
  EXPECT_GT(stale_tables, 0);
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
