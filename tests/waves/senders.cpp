// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Updates on their way from a kernel to memory, through each sender. A block has one warp here.

#include "waves/backend.hpp"

#include <floatomic/detail/scatter/launch/planner.hpp>
#include <floatomic/detail/scatter/senders/block.hpp>
#include <floatomic/detail/scatter/senders/send.hpp>

#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <vector>

namespace waves {
namespace {

namespace detail = fa::detail;
using detail::way;

alignas(16) char scratch[72 << 10];
int block_number = 0;

// Other lanes may run after each step on scratch memory.
template <class Lanes>
struct pausing_primitives : simulated_primitives<Lanes, true> {
  static constexpr bool has_senders = true;

  static std::uint32_t scratch_end() { return sizeof(scratch); }
  static void* scratch_at(std::uint32_t place) { return scratch + place; }
  static int thread_in_block() { return lane_id(); }
  static int threads_in_block() { return Lanes::width; }
  static int block_in_grid() { return block_number; }

  template <class Word>
  static Word load_scratch(const Word* cell) {
    return paused(*cell);
  }
  template <class Word>
  static Word exchange_scratch(Word* cell, Word value) {
    return paused(std::exchange(*cell, value));
  }
  template <class Word>
  static Word compare_exchange_scratch(Word* cell, Word expected, Word desired) {
    return paused(*cell == expected ? std::exchange(*cell, desired) : *cell);
  }
  static std::uint32_t add_scratch(std::uint32_t* cell, std::uint32_t value) {
    return paused(std::exchange(*cell, *cell + value));
  }

 private:
  template <class Word>
  static Word paused(Word found) {
    execute(instruction::sync, bit(lane_id()));
    return found;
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

template <class T>
bool have_same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

template <class Lanes, class T, class Op = detail::add_op>
struct machine {
  using lanes = Lanes;
  using value = T;
  using operation = Op;
};

template <class Machine>
struct Senders : testing::Test {
  using lanes = typename Machine::lanes;
  using T = typename Machine::value;
  using Op = typename Machine::operation;
  using S = detail::settings<pausing<lanes>>;
  static constexpr lane_mask all = ~lane_mask{0} >> (64 - lanes::width);

  struct block {
    int league_rank() const { return block_number; }
    void team_barrier() const { execute(instruction::sync, all); }
  };

  std::mt19937_64 random{7};
  std::vector<T> actual[2], expected[2];
  detail::block_plan plan;

  // Two arrays in rows of `row`, for a GPU with `room` bytes of scratch memory.
  void prepare(way taken, std::size_t cells, std::size_t row, std::size_t room, T start,
               bool is_binned = false) {
    detail::kernel_facts kernel;
    kernel.gpu = {256, room, 1, 256, room};
    kernel.points = 1;
    for (int i = 0; i < 2; ++i) {
      actual[i] = expected[i] = std::vector<T>(cells, start);
      detail::sent_array& array = kernel.arrays[kernel.array_count++];
      array.span = is_binned ? 2 * cells + detail::binned_header::words / 2 : cells;
      array.row = row;
      array.is_binned = is_binned;
      array.number_bytes = is_binned ? sizeof(detail::word_pair) : sizeof(T);
      array.line_words = is_binned ? detail::binned_line_words : detail::line_words_for<Op, T>;
    }
    const detail::kernel_plan made = detail::planner(kernel, taken).plan();
    ASSERT_EQ(made.served, 2);
    plan = made.blocks;
    for (int i = 0; i < 2; ++i) plan.parts[i].array.data = actual[i].data();
  }

  void send(int array, std::size_t cell, T x) {
    Op::template apply<S>(expected[array][cell], x);
    detail::send<Op, S>(plan.parts[array].how, &actual[array][cell], x);
  }

  void run(std::int64_t points, int blocks, meeting how,
           const std::function<void(std::int64_t)>& visit) {
    plan.threads = lanes::width;
    plan.points = points;
    plan.step = std::int64_t{plan.threads} * plan.run;
    plan.rounds = static_cast<int>(points / (plan.step * blocks) + 1);
    plan.spacing = plan.step * plan.rounds;
    for (block_number = 0; block_number < blocks; ++block_number) {
      // An earlier kernel may have left anything. This wraps when even 1 is added to it.
      const auto left = std::numeric_limits<std::int64_t>::max();
      for (std::size_t i = 0; i < sizeof(scratch); i += sizeof(left))
        std::memcpy(scratch + i, &left, sizeof(left));
      run_wave(all, how, random,
               [&](int /*lane*/) { detail::run_block<S>(plan, plan.kind, block{}, visit); });
    }
  }

  // Each point updates a few stretches of either array, as in a neighbour list. They are in order,
  // few, or anywhere.
  void expect_to_deliver(way taken, std::size_t cells, std::size_t room) {
    for (unsigned trial = 0; trial < 12; ++trial) {
      const std::size_t row = 1 + trial % 6;
      prepare(taken, cells, row, room, T{3});
      const bool is_ragged = lanes::matches && trial % 4 != 0;
      std::vector<int> visits(150 + trial);
      run(static_cast<std::int64_t>(visits.size()), 2,
          is_ragged ? meeting::split : meeting::together, [&](std::int64_t point) {
            ++visits[static_cast<std::size_t>(point)];
            if (trial % 2 == 1 && lane_id() % 3 == 0) return;
            for (auto left = is_ragged ? random() % 4 : 2; left > 0; --left) {
              const std::size_t first = trial % 3 == 0   ? static_cast<std::size_t>(point) / 3
                                        : trial % 3 == 1 ? random() % 4
                                                         : random();
              const auto array = static_cast<int>(is_ragged ? random() % 2 : left % 2);
              for (std::size_t i = 0; i < row; ++i)
                send(array, (first + i) % cells,
                     static_cast<T>(static_cast<int>(random() % 19) - 9));
            }
          });
      ASSERT_EQ(visits, std::vector<int>(visits.size(), 1)) << "in trial " << trial;
      ASSERT_EQ(actual[0], expected[0]) << "in trial " << trial;
      ASSERT_EQ(actual[1], expected[1]) << "in trial " << trial;
    }
  }
};

using machines =
    testing::Types<machine<sm_90, double>, machine<sm_70, float>, machine<amd_64, double>,
                   machine<amd_32, int>, machine<sm_90, std::int64_t>,
                   machine<sm_90, double, detail::max_op>, machine<amd_64, float, detail::min_op>>;
TYPED_TEST_SUITE(Senders, machines, );

TYPED_TEST(Senders, AQueueDeliversEachUpdateOnce) {
  this->expect_to_deliver(way::queue, 500, sizeof(scratch));
}

TYPED_TEST(Senders, AQueueThatMergesDeliversEachUpdateOnce) {
  if (!TestFixture::lanes::matches) GTEST_SKIP() << "simulated lanes that run in step cannot part";
  this->expect_to_deliver(way::merging_queue, 9, sizeof(scratch));
}

TYPED_TEST(Senders, AQueueThatMergesHoldsAnyNumberOfUpdatesToFourCells) {
  using number = typename TestFixture::T;
  this->prepare(way::merging_queue, 4, 1, sizeof(scratch), number{3});
  this->run(TestFixture::lanes::width, 1, meeting::together, [&](std::int64_t /*point*/) {
    for (int i = 0; i < 40; ++i)
      this->send(0, static_cast<std::size_t>(i % 4), static_cast<number>(i - 9));
    if (lane_id() == 0) {
      EXPECT_EQ(this->actual[0], std::vector<number>(4, number{3}));
    }
  });
  EXPECT_EQ(this->actual[0], this->expected[0]);
}

TYPED_TEST(Senders, ATileThatMissesDeliversEachUpdateOnce) {
  this->expect_to_deliver(way::tile_2, 5000, 1500);
}

TYPED_TEST(Senders, ATileWithCopiesDeliversEachUpdateOnce) {
  this->expect_to_deliver(way::lasting_tile, 7, sizeof(scratch));
}

template <class Machine>
using IntegerCells = Senders<Machine>;
using real_machines = testing::Types<machine<sm_90, double>, machine<amd_64, float>>;
TYPED_TEST_SUITE(IntegerCells, real_machines, );

TYPED_TEST(IntegerCells, HoldAWholeArrayBackUntilTheEnd) {
  using real = typename TestFixture::T;
  this->prepare(way::lasting_tile, 700, 1, sizeof(scratch), real{0});
  this->run(700, 1, meeting::together, [&](std::int64_t point) {
    this->send(0, static_cast<std::size_t>(point), 1);
    EXPECT_EQ(this->actual[0][static_cast<std::size_t>(point)], 0);
  });
  EXPECT_EQ(this->actual[0], this->expected[0]);
}

// Terms with all their digits, each of which comes again negated. An ordinary sum would keep some
// rounding errors.
TYPED_TEST(IntegerCells, SumExactlyAndTurnANegativeZeroPositive) {
  using real = typename TestFixture::T;
  for (const int exponent : {-90, 0, 70}) {
    this->prepare(way::lasting_tile, 100, 1, sizeof(scratch), real(-0.0));
    std::vector<real> terms(300);
    for (real& term : terms) {
      term = std::ldexp(std::uniform_real_distribution<real>(1, 2)(this->random),
                        exponent - static_cast<int>(this->random() % 6));
    }
    this->run(600, 1, meeting::together, [&](std::int64_t point) {
      const auto which = static_cast<std::size_t>(point % 300);
      this->send(0, which % 50, point < 300 ? terms[which] : -terms[which]);
      this->send(1, which % 3, which % 3 == 0 ? real{0} : real(-0.0));
    });
    std::fill_n(this->expected[0].begin(), 50, real{0});
    EXPECT_TRUE(have_same_bits(this->actual[0], this->expected[0]));
    EXPECT_TRUE(have_same_bits(this->actual[1], this->expected[1]));
  }
}

TYPED_TEST(IntegerCells, PassOnWhatTheirWindowCannotHold) {
  using real = typename TestFixture::T;
  using limits = std::numeric_limits<real>;
  std::vector<real> terms = {limits::denorm_min(), limits::min(), limits::max() / 64,
                             limits::infinity()};
  for (int exponent = -45; exponent < 45; ++exponent)
    terms.push_back(std::ldexp(real{-3}, exponent));
  for (const real first : {real{1}, real{0}, terms[0], terms[1], terms[2], terms[3]}) {
    this->prepare(way::lasting_tile, terms.size() + 1, 1, sizeof(scratch), real{0});
    this->run(3 * 64, 1, meeting::together, [&](std::int64_t point) {
      if (point == 0) this->send(0, terms.size(), first);
      if (point < 64 || point % 64 != 0) return;
      for (std::size_t i = 0; i < terms.size(); ++i) this->send(0, i, terms[i]);
    });
    EXPECT_EQ(this->actual[0], this->expected[0]) << "after " << first;
  }
}

TYPED_TEST(IntegerCells, EmptyThemselvesBeforeTheyWrap) {
  using real = typename TestFixture::T;
  this->prepare(way::lasting_tile, 100, 1, sizeof(scratch), real{0});
  this->run(20000, 1, meeting::split, [&](std::int64_t point) {
    const real x = point < 64 ? 1 : 96;
    this->send(0, 0, x);
    this->send(0, 1, -x);
  });
  EXPECT_EQ(this->actual[0], this->expected[0]);
}

template <class Machine>
using RealQueues = Senders<Machine>;
TYPED_TEST_SUITE(RealQueues, real_machines, );

TYPED_TEST(RealQueues, MergeNoTermsThatOverflowOnlyWithoutTheCell) {
  using real = typename TestFixture::T;
  constexpr real largest = std::numeric_limits<real>::max();
  this->prepare(way::merging_queue, 1, 1, sizeof(scratch), -largest);
  this->run(1, 1, meeting::together, [&](std::int64_t /*point*/) {
    for (int i = 0; i < 2; ++i) this->send(0, 0, largest);
  });
  EXPECT_EQ(this->actual[0][0], largest);
}

template <class Machine>
using BinnedCells = Senders<Machine>;
TYPED_TEST_SUITE(BinnedCells, real_machines, );

// Its lines have 128 cells, so some of these take spare ones. The terms begin in three bins, of
// which only two can have windows.
TYPED_TEST(BinnedCells, WaitInATileWhateverTheirScaleUntilItsSpareCellsRunOut) {
  using real = typename TestFixture::T;
  using cells_type = detail::binned_cells<typename TestFixture::S>;
  constexpr std::size_t count = 4000;
  for (const std::int64_t points : {70, 400}) {
    std::vector<detail::word_pair> memory(6 * count);
    const cells_type cells{memory[0].at, count};
    this->prepare(way::tile_1, count, 1, 6700, 0, true);
    for (int i = 0; i < 2; ++i) this->plan.parts[i].array = {cells.words, count};
    std::vector<real> sums(count);
    bool has_any_landed = false;
    this->run(points, 1, meeting::together, [&](std::int64_t point) {
      const auto cell = static_cast<std::size_t>(point * point * 7 + point) % count;
      const real x = std::ldexp(real{3}, static_cast<int>(cell % 3) * 54 - 54);
      sums[cell] += x;
      detail::send_term(this->plan.parts[0].how, cells, static_cast<std::int64_t>(cell), x);
      has_any_landed |= (cells.header().windows[0] | cells.header().windows[1]) != 0;
    });
    EXPECT_EQ(has_any_landed, points > 70);
    for (std::size_t cell = 0; cell < count; ++cell) {
      unsigned errors = 0;
      ASSERT_EQ(cells.read(static_cast<std::int64_t>(cell)).added_to(real{0}, errors), sums[cell]);
    }
  }
}

TYPED_TEST(BinnedCells, AreMergedInAQueueOnlyAsFarAsAWordHolds) {
  using real = typename TestFixture::T;
  std::vector<detail::word_pair> memory(20);
  const detail::binned_cells<typename TestFixture::S> cells{memory[0].at, 1};
  this->prepare(way::merging_queue, 1, 1, sizeof(scratch), 0, true);
  for (int i = 0; i < 2; ++i) this->plan.parts[i].array = {cells.words, 1};
  this->run(1, 1, meeting::together, [&](std::int64_t /*point*/) {
    for (int i = 0; i < 1024; ++i)
      detail::send_term(this->plan.parts[0].how, cells, 0, real{65535});
  });
  unsigned errors = 0;
  EXPECT_EQ(cells.read(0).added_to(real{0}, errors), real{65535} * 1024);
}

// The first terms claim the windows, which are wrong for many of the others. Those of a cell may
// cancel, make a word wrap, or push its low bins out.
TYPED_TEST(BinnedCells, GetTheSameBinsFromEachSenderWhateverTheWindows) {
  using real = typename TestFixture::T;
  using cells_type = detail::binned_cells<typename TestFixture::S>;
  constexpr std::size_t count = 40;
  constexpr int reach = std::numeric_limits<real>::max_exponent / 4;
  for (int trial = 0; trial < 48; ++trial) {
    std::vector<detail::word_pair> memory(6 * count);
    const cells_type cells{memory[0].at, count};
    const way queue =
        TestFixture::lanes::matches && trial % 3 == 0 ? way::merging_queue : way::queue;
    const way ways[] = {way::lasting_tile, way::tile_2, queue, way::direct};
    this->prepare(ways[trial % 4], count, 1 + static_cast<std::size_t>(trial / 4 % 5),
                  trial % 4 == 1 ? 1200 : sizeof(scratch), 0, true);
    for (int i = 0; i < 2; ++i) this->plan.parts[i].array = {cells.words, count};
    std::vector<detail::binned_sum> sums(count);
    const auto add = [&](std::size_t cell, real x) {
      sums[cell].add(x);
      detail::send_term(this->plan.parts[0].how, cells, static_cast<std::int64_t>(cell), x);
    };
    const int centre = trial * 2 - 60;
    const auto near = [&](int exponent) {
      return std::ldexp(std::uniform_real_distribution<real>(-2, 2)(this->random), exponent);
    };
    const bool may_split = TestFixture::lanes::matches && trial % 8 >= 4;
    this->run(trial < 8 ? 2000 : 400, 1, may_split ? meeting::split : meeting::together,
              [&](std::int64_t point) {
                if (trial < 8) {
                  const real largest = std::nextafter(real{0x1p16}, real{0});
                  return add(0, (trial < 4 ? largest : -largest)),
                         add(1, real{1} / 3 * real{0x1p-30});
                }
                const auto cell = static_cast<std::size_t>(point) % count;
                const int spread = 1 + static_cast<int>(cell % 4) * reach / 2;
                const real x =
                    near(centre + static_cast<int>(this->random() % 64) * spread / 64 - spread / 2);
                if (point >= 200 && cell % 5 == 0)
                  return add(cell, std::ldexp(x, sizeof(real) == 4 ? -60 : -150));
                add(cell, x);
                add(cell, cell % 5 == 0 ? -x : real{1} / 4096 * near(centre));
              });
    for (std::size_t cell = 0; cell < count; ++cell) {
      const detail::binned_sum found = cells.read(static_cast<std::int64_t>(cell));
      ASSERT_EQ(std::memcmp(&found, &sums[cell], sizeof(found)), 0)
          << "in trial " << trial << ", cell " << cell;
    }
  }
}

}  // namespace
}  // namespace waves
