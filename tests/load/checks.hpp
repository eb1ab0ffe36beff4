// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "harness/parallel.hpp"
#include "harness/types.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

// Each check gives whether the calls behaved. Its template arguments are the policy options, so
// that weaker ones turn it into its own control.
namespace load {

using namespace harness;
using std::uint32_t, std::uint64_t;
using types::pair;
namespace fa = floatomic;

// A contended CAS costs the square of the threads, which bounds them.
constexpr uint32_t threads = on_gpu ? 4096 : 4;
constexpr uint32_t calls = 1 << 21;

struct alignas(16) wide_pair {
  double x, y;
};

// Makes the call through a back end that changes every eight items, so that all meet on one cell.
template <class... Options, class Call>
FLOATOMIC_FUNCTION auto mixed(uint64_t item, Call call) {
  switch (scramble(item / 8) % 3) {
    case 0: return call(fa::policy<fa::backend::automatic, Options...>{});
    case 1: return call(fa::policy<fa::backend::cas, Options...>{});
    default: return call(fa::policy<third_way, Options...>{});
  }
}

template <class... Options>
bool tickets_are_unique() {
  const buffer<float> counter({0.0F}), drawn{std::vector<float>(calls)};
  float *const cell = counter.data(), *const out = drawn.data();
  in_parallel(
      threads, calls, PARALLEL_LAMBDA(uint32_t, uint64_t i) {
        out[i] = mixed<Options...>(
            i, [&](auto policy) { return fa::atomic_fetch_add(cell, 1, policy); });
      });
  std::vector<float> tickets = drawn.read(), expected(calls);
  std::iota(expected.begin(), expected.end(), 0.0F);
  std::sort(tickets.begin(), tickets.end());
  return counter.read()[0] == calls && tickets == expected;
}

// Operands rise through zero. Each winner must have replaced the winner below it, and each loser
// must have met a winner.
template <class... Options>
bool maxima_form_a_chain() {
  constexpr float lowest = -0.5F * calls;
  const buffer<float> peak({lowest - 1}), found{std::vector<float>(calls)};
  float *const cell = peak.data(), *const out = found.data();
  in_parallel(
      threads, calls, PARALLEL_LAMBDA(uint32_t, uint64_t i) {
        const float x = lowest + static_cast<float>(i);
        out[i] = mixed<Options...>(
            i, [&](auto policy) { return fa::atomic_fetch_max(cell, x, policy); });
      });
  const std::vector<float> old = found.read();
  float held = lowest - 1;
  for (uint32_t i = 0; i < calls; ++i) {
    const float x = lowest + static_cast<float>(i);
    if (old[i] < x) {
      if (std::exchange(held, x) != old[i]) return false;
    } else {
      if (!(old[i] > x && old[i] < -lowest)) return false;
      if (old[static_cast<uint32_t>(old[i] - lowest)] >= old[i]) return false;
    }
  }
  return held == -lowest - 1 && peak.read()[0] == held;
}

// Whole warps on cells that lie far apart, where most calls skip their first read. The cells start
// as the NaN that integer order cannot replace, and some operands are that NaN too.
template <class... Options>
bool scattered_maxima_form_chains() {
  constexpr uint32_t cell_count = 256, spacing = 4096;
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  std::vector<float> held(std::size_t{cell_count} * spacing, nan), values(calls);
  for (uint32_t i = 0; i < calls; ++i) {
    values[i] = scramble(~i) % 100 == 0 ? nan : static_cast<float>(i) - 0.5F * calls;
  }
  const buffer<float> peaks(held), found(values);
  float *const cells = peaks.data(), *const out = found.data();
  in_parallel(
      threads, calls, PARALLEL_LAMBDA(uint32_t, uint64_t i) {
        float* const cell = cells + scramble(i) % cell_count * spacing;
        out[i] = fa::atomic_fetch_max(cell, out[i], fa::policy<Options...>{});
      });
  const std::vector<float> old = found.read(), last = peaks.read();
  const auto same = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  for (uint32_t i = 0; i < calls; ++i) {
    const uint32_t cell = scramble(i) % cell_count * spacing;
    if (values[i] > last[cell]) return false;
    const bool wins = !std::isnan(values[i]) && !(old[i] > values[i]);
    if (wins && !same(std::exchange(held[cell], values[i]), old[i])) return false;
  }
  return std::equal(held.begin(), held.end(), last.begin(), same);
}

// Every update keeps y = -x, so every value that a call sees must have it too.
template <class Pair, class... Options>
bool pairs_are_never_torn() {
  using member = decltype(Pair::x);
  constexpr uint32_t cell_count = threads / 64 + 1;
  const buffer<Pair> pairs{std::vector<Pair>(cell_count)};
  const buffer<int> tears{std::vector<int>(threads)};
  Pair* const cells = pairs.data();
  int* const torn = tears.data();
  in_parallel(
      threads, calls, PARALLEL_LAMBDA(uint32_t thread, uint64_t i) {
        Pair* const cell = cells + scramble(i) % cell_count;
        const auto x = static_cast<member>(i % 1000);
        const Pair seen = mixed<Options...>(i, [&](auto policy) {
          switch (scramble(~i) % 4) {
            case 0: return fa::atomic_fetch_add(cell, {1, -1}, policy);
            case 1: return fa::atomic_exchange(cell, {x, -x}, policy);
            case 2: fa::atomic_store(cell, {x, -x}, policy); [[fallthrough]];
            default: return fa::atomic_load(cell, policy);
          }
        });
        if (seen.y != -seen.x) torn[thread] = 1;
      });
  return tears.read() == std::vector<int>(threads);
}

// Partners take turns to write a plain letter and raise a flag. The reader's cache holds the
// letter of the turn before.
template <class Release, class Acquire>
bool messages_arrive() {
  constexpr uint32_t turns = on_gpu ? 2000 : 100, parties = on_gpu ? threads : 2;
  const buffer<float> flag_buffer{std::vector<float>(parties)};
  const buffer<uint32_t> letter_buffer{std::vector<uint32_t>(parties)};
  const buffer<int> misses{std::vector<int>(parties)};
  float* const flags = flag_buffer.data();
  uint32_t* const letters = letter_buffer.data();
  int* const missed = misses.data();
  in_parallel(
      parties, parties, PARALLEL_LAMBDA(uint32_t self, uint64_t) {
        const uint32_t partner = self ^ parties / 2;
        for (uint32_t turn = 1; turn <= turns; ++turn) {
          const auto count = static_cast<float>(turn);
          const auto raise = [&](auto policy) {
            switch (scramble(~turn) % 4) {
              case 0: return fa::atomic_store(flags + partner, count, policy);
              case 1: return fa::atomic_add(flags + partner, 1, policy);
              case 2: return fa::atomic_max(flags + partner, count, policy);
              default: fa::atomic_exchange(flags + partner, count, policy);
            }
          };
          // A max that loses must acquire too.
          const auto poll = [&](auto policy) {
            return turn % 2 == 0 ? fa::atomic_load(flags + self, policy)
                                 : fa::atomic_fetch_max(flags + self, -1, policy);
          };
          for (const bool sends : {self<partner, self> partner}) {
            if (sends) {
              letters[partner] = turn;
              mixed<Release>(8 * uint64_t{turn}, raise);
              continue;
            }
            while (mixed<Acquire>(8 * uint64_t{turn + turns}, poll) != count) {
#if !defined(GPU_API)
              std::this_thread::yield();
#endif
            }
            if (letters[self] != turn) missed[self] = 1;
          }
        }
      });
  return misses.read() == std::vector<int>(parties);
}

struct totals {
  wide_pair wide;
  pair narrow;
  float sum, peak;

  friend bool operator==(const totals& a, const totals& b) {
    return a.wide.x == b.wide.x && a.wide.y == b.wide.y && a.narrow.x == b.narrow.x &&
           a.narrow.y == b.narrow.y && a.sum == b.sum && a.peak == b.peak;
  }
};

// A loop whose length, branches and cells depend on the item, so lanes meet in any grouping.
template <class Policy>
FLOATOMIC_FUNCTION void wander(totals* cells, uint32_t cell_count, uint64_t item) {
  for (uint32_t trip = scramble(item) % 37; trip > 0; --trip) {
    const uint32_t dice = scramble(item * 37 + trip);
    totals& cell = cells[scramble((item >> trip % 7) + trip) % cell_count];
    const auto x = static_cast<float>(dice >> 29);
    if (item % 3 == 0) fa::atomic_add(&cell.narrow, {1, x}, Policy{});
    if (dice % 2 == 0) fa::atomic_sub(&cell.wide, {x, 1}, Policy{});
    if (dice % 5 == 0) continue;
    float own = x;  // The stack variables of all lanes have one address.
    fa::atomic_add(&own, 1, Policy{});
    fa::atomic_fetch_add(&cell.sum, own, Policy{});
    fa::atomic_max(&cell.peak, static_cast<float>(item + dice % 64), Policy{});
  }
}

template <class... Options>
bool divergent_loops_lose_nothing() {
  constexpr uint32_t items = 100003, cell_count = 61;
  std::vector<totals> expected(cell_count);
  const buffer<totals> results(expected);
  totals* const cells = results.data();
  in_parallel(
      threads - 1, items, PARALLEL_LAMBDA(uint32_t, uint64_t i) {
        wander<fa::policy<Options...>>(cells, cell_count, i);
      });
  for (uint64_t i = 0; i < items; ++i) {
    wander<fa::policy<fa::thread_scope>>(expected.data(), cell_count, i);
  }
  return results.read() == expected;
}

// Each round gives every cell the same share, from runs of 1 to 32 neighbouring threads.
template <uint64_t Updates, class... Options>
bool soak_loses_nothing() {
  constexpr uint32_t cell_count = on_gpu ? 1 << 13 : 2, width = 32 * cell_count;
  constexpr uint64_t rounds = Updates / (3 * uint64_t{width}) + 1;
  static_assert(rounds * 32 <= 1 << 24, "a float must count exactly");
  const buffer<float> singles{std::vector<float>(cell_count)};
  const buffer<pair> pairs{std::vector<pair>(cell_count)};
  const buffer<wide_pair> wide_pairs{std::vector<wide_pair>(cell_count)};
  float* const single = singles.data();
  pair* const narrow = pairs.data();
  wide_pair* const wide = wide_pairs.data();
  in_parallel(
      on_gpu ? width : threads, rounds * width, PARALLEL_LAMBDA(uint32_t, uint64_t i) {
        const uint32_t dice = scramble(i / width);
        const uint64_t cell = ((i % width >> dice % 6) + dice) % cell_count;
        fa::atomic_add(single + cell, 1, fa::policy<Options...>{});
        fa::atomic_add(narrow + cell, {1, -1}, fa::policy<Options...>{});
        fa::atomic_add(wide + cell, {1, -1}, fa::policy<Options...>{});
      });
  constexpr double share = 32.0 * rounds;
  const auto all = [](const auto& cells, auto holds) {
    return std::all_of(cells.begin(), cells.end(), holds);
  };
  const auto pair_is_right = [=](auto p) { return p.x == share && p.y == -share; };
  return all(singles.read(), [=](float x) { return x == share; }) &&
         all(pairs.read(), pair_is_right) && all(wide_pairs.read(), pair_is_right);
}

}  // namespace load
