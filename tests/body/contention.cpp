// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Many threads on few cells. One serial order must explain what the calls left and returned.

#include "body/model.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <random>

namespace body {
namespace {

enum class pattern { one_cell, runs, alternating, scattered };
constexpr pattern patterns[] = {pattern::one_cell, pattern::runs, pattern::alternating,
                                pattern::scattered};
constexpr int cell_count = 7;

// FLOATOMIC_TEST_STEPS turns these quick tests into a load test.
int step_count() {
  const char* const requested = std::getenv("FLOATOMIC_TEST_STEPS");
  return requested != nullptr ? std::stoi(requested) : 1500;
}

// The operands of one operation give one result in any order. Where the cell would soon stop
// changing, most of them leave it as it is.
value integer_operand(const subject& s, call operation, int count, std::mt19937& random) {
  const std::uint64_t any = std::uint64_t{random()} << 32 | random();
  const bool is_seldom = random() % static_cast<unsigned>(count) < 4 * s.size;
  const std::uint64_t seldom_bit = is_seldom ? std::uint64_t{1} << any % (8 * s.size) : 0;
  const std::uint64_t all = ~std::uint64_t{0} >> (64 - 8 * s.size);
  switch (operation) {
    case call::mul: return from_integer(all & (any | 1));
    case call::div: return from_integer(is_seldom ? 2 : 1);
    case call::mod: return from_integer((all / 4 + 1) >> (is_seldom ? any % (4 * s.size) : 0));
    case call::bit_and: return from_integer(all & ~seldom_bit);
    case call::bit_or: return from_integer(seldom_bit);
    case call::nand: return from_integer(all);
    case call::lshift:
    case call::rshift: return from_integer(is_seldom ? 1 : 0);
    default: return from_integer(all & any);
  }
}

value first_value(const subject& s, call operation) {
  if (s.is_integer()) return from_integer(std::uint64_t{0x6b5a69a5c396a55b} >> (64 - 8 * s.size));
  if (operation == call::mul || operation == call::div) return s.all(3);
  return s.all(operation == call::max ? -inf : operation == call::min ? inf : 0);
}

std::vector<action> make_actions(const subject& s, call what, pattern shape, int count,
                                 std::mt19937& random) {
  const auto below = [&](int limit) {
    return static_cast<int>(random() % static_cast<unsigned>(limit));
  };
  const call operation = operation_of(what);
  const bool sums = operation <= call::sub || operation == call::inc || operation == call::dec;
  // Every partial sum must be exact.
  if (sums && !s.is_integer())
    count = std::min(count, 1 << std::min(s.number.fraction_bits - 1, 30));
  const bool has_holes = below(2) == 0;
  std::vector<action> actions;
  int cell = 0;
  for (int i = 0; i < count; ++i) {
    if (shape == pattern::alternating) cell = i % 2;
    if (shape == pattern::scattered || (shape == pattern::runs && below(9) == 0)) {
      cell = below(cell_count);
    }
    value x = s.all(0, below(50));
    if (s.is_integer()) {
      x = integer_operand(s, operation, count, random);
    } else if (operation == call::mul || operation == call::div) {
      // Every product is exact, even in a half.
      x[0] = (i % (count / 8) == 0 ? 2 : 1) * (below(2) == 0 ? 1 : -1);
    } else {
      for (std::size_t m = 0; m < static_cast<std::size_t>(s.members); ++m) {
        // Extremes drift through zero in the winning direction, so that the cell keeps changing.
        const int drift = (operation == call::min ? -1 : 1) * (i - count / 2);
        x[m] = sums ? 1 + below(3) : s.number.round((drift + below(64)) / 8.0);
      }
    }
    actions.push_back({has_holes && below(3) == 0 ? call::skip : what, cell, x});
  }
  return actions;
}

struct link {
  value before, after;
};

// The calls that changed the cell must chain from its first value to its last, and the others must
// have seen a value on that chain. So each value is entered as often as it is left.
testing::AssertionResult chains(value first, value last, const std::vector<link>& calls) {
  std::vector<value> entered{first}, left{last}, seen;
  for (const link& one : calls) {
    if (one.before == one.after) {
      seen.push_back(one.before);
    } else {
      left.push_back(one.before);
      entered.push_back(one.after);
    }
  }
  std::sort(entered.begin(), entered.end());
  std::sort(left.begin(), left.end());
  if (entered != left) return testing::AssertionFailure() << "the changes form no chain";
  for (const value& x : seen) {
    if (!std::binary_search(entered.begin(), entered.end(), x)) {
      return testing::AssertionFailure() << "the cell never held " << testing::PrintToString(x);
    }
  }
  return testing::AssertionSuccess();
}

value only_member(const value& x, std::size_t member) { return {x[member]}; }

testing::AssertionResult explains_cell(const subject& s, value first, value last,
                                       const std::vector<link>& calls) {
  if (!s.policy.per_member) return chains(first, last, calls);
  for (std::size_t m = 0; m < static_cast<std::size_t>(s.members); ++m) {
    std::vector<link> part = calls;
    for (link& one : part) one = {only_member(one.before, m), only_member(one.after, m)};
    auto result = chains(only_member(first, m), only_member(last, m), part);
    if (!result) return result << " in member " << m;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult is_serialisable(const subject& s, call what,
                                         const std::vector<action>& actions, setup how) {
  const call operation = operation_of(what);
  const value first = first_value(s, operation);
  const outcome result = run(s, std::vector<value>(cell_count, first), actions, how);

  std::vector<value> expected(cell_count, first);
  std::vector<std::vector<link>> calls(cell_count);
  for (std::size_t i = 0; i < actions.size(); ++i) {
    if (actions[i].what == call::skip) continue;
    const auto cell = static_cast<std::size_t>(actions[i].cell);
    expected[cell] = expected_after(s, what, expected[cell], actions[i].operand);
    calls[cell].push_back(
        {result.returned[i], expected_after(s, what, result.returned[i], actions[i].operand)});
  }
  for (std::size_t cell = 0; cell < cell_count; ++cell) {
    // Under an order that ignores a member, and under exchange, the last value depends on timing.
    if (s.means == meaning::own && operation >= call::min)
      expected[cell][0] = result.cells[cell][0];
    if (operation >= call::load) expected[cell] = result.cells[cell];
    auto verdict = holds(result.cells[cell], expected[cell]);
    if (verdict && returns_old(what))
      verdict = explains_cell(s, first, result.cells[cell], calls[cell]);
    if (!verdict) return verdict << " in cell " << cell;
  }
  return testing::AssertionSuccess();
}

struct Contention : subject_test {
  void check(const std::vector<call>& calls, const std::vector<memory>& memories, int count) const {
    std::mt19937 random(20240229);
    for (const call what : calls) {
      if (!s.offers(what)) continue;
      for (const memory where : memories) {
        for (const pattern shape : patterns) {
          // A contended CAS costs the square of the threads.
          const setup how{where, 4096};
          ASSERT_TRUE(is_serialisable(s, what, make_actions(s, what, shape, count, random), how))
              << "call " << static_cast<int>(what) << " in memory " << static_cast<int>(where)
              << " with pattern " << static_cast<int>(shape);
        }
      }
    }
  }
};

FOR_SUBJECTS(Contention, [](const subject& s) {
  return !s.policy.one_thread && (s.offers(call::add) || s.offers(call::max));
});

TEST_P(Contention, OneSerialOrderExplainsEveryCall) {
  std::vector<call> calls = {call::exchange, call::compare_exchange, call::update};
  for (int number = 0; number < static_cast<int>(call::add_fetch); ++number) {
    calls.push_back(static_cast<call>(number));
  }
  check(calls, s.memories, step_count());
}

using HostVisibleMemory = Contention;
FOR_SUBJECTS(HostVisibleMemory, [](const subject& s) {
  return s.on_gpu && s.name.find("_default_") != std::string::npos && s.size <= 8;
});

TEST_P(HostVisibleMemory, OneSerialOrderExplainsEveryCall) {
  check({call::add, call::fetch_add, call::fetch_max}, {memory::managed, memory::pinned}, 100);
}

// thread_scope is plain code. Shared among threads against its promise, it must fail the check.
using RacyControl = subject_test;
FOR_SUBJECTS(RacyControl, [](const subject& s) { return s.policy.one_thread; });

TEST_P(RacyControl, IsCaught) {
  using clock = std::chrono::steady_clock;
  std::mt19937 random(1);
  std::vector<call> calls = {call::add, call::fetch_add, call::fetch_max, call::exchange};
  if (s.is_integer()) calls = {call::mul, call::bit_xor, call::fetch_nand, call::compare_exchange};
  for (const call what : calls) {
    const auto deadline = clock::now() + std::chrono::seconds(60);
    while (is_serialisable(s, what, make_actions(s, what, pattern::one_cell, 50000, random), {})) {
      ASSERT_LT(clock::now(), deadline) << "no race was seen in call " << static_cast<int>(what);
    }
  }
}

}  // namespace
}  // namespace body
