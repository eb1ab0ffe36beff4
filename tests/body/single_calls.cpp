// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// One call on each cell: every call, on every pair of awkward values.

#include "body/model.hpp"
#include "harness/fast_math.hpp"

#include <cmath>

namespace body {
namespace {

// The counts of shifts lie around each width.
std::vector<value> edge_integers(const subject& s) {
  const std::uint64_t sign = std::uint64_t{1} << (8 * s.size - 1), all = sign | (sign - 1);
  std::vector<value> values;
  for (const std::uint64_t x : std::initializer_list<std::uint64_t>{
           0, 1, 2, 7, 8 * s.size - 1, 8 * s.size, 65, 0x5a5a5a5aa5a5a5a5, sign - 1}) {
    values.insert(values.end(), {from_integer(x & all), from_integer(~x & all)});
  }
  return values;
}

std::vector<double> edge_values(const format& f) {
  const double tiny = f.smallest_normal();
  std::vector<double> values;
  for (const double x : {0.0, f.decode(1), tiny / 2, tiny, 1.5 * tiny, 1.0, 3.0, f.largest(), inf,
                         nan, std::numeric_limits<double>::signaling_NaN()}) {
    values.insert(values.end(), {x, -x});
  }
  return values;
}

// Each member runs through the edge values from a different start.
value edge_value(const subject& s, const std::vector<double>& edges, std::size_t i,
                 std::size_t index) {
  value x = s.all(0, static_cast<double>(index) - 1);
  for (std::size_t m = 0; m < static_cast<std::size_t>(s.members); ++m) {
    x[m] = edges[(i + 5 * m) % edges.size()];
  }
  return x;
}

void make_edge_cases(const subject& s, call what, std::vector<value>& cells,
                     std::vector<action>& actions) {
  if (s.is_integer()) {
    const bool divides = operation_of(what) == call::div || operation_of(what) == call::mod;
    for (const value& cell : edge_integers(s)) {
      for (const value& operand : edge_integers(s)) {
        if (divides && to_integer(operand) == 0) continue;
        actions.push_back({what, static_cast<int>(cells.size()), operand});
        cells.push_back(cell);
      }
    }
    return;
  }
  const std::vector<double> edges = edge_values(s.number);
  for (std::size_t i = 0; i < edges.size() * edges.size(); ++i) {
    cells.push_back(edge_value(s, edges, i / edges.size(), 1));
    actions.push_back({what, static_cast<int>(i), edge_value(s, edges, i, i % 3)});
  }
}

// Unless told otherwise, arithmetic may flush subnormals.
bool may_flush(const subject& s, call what, std::initializer_list<value> values) {
  const call operation = operation_of(what);
  const bool rounds = operation <= call::dec && operation != call::min && operation != call::max;
  if (s.policy.keeps_subnormals || s.is_integer() || !rounds) return false;
  for (const value& x : values) {
    for (const double member : x) {
      if (member != 0 && std::abs(member) < s.number.smallest_normal()) return true;
    }
  }
  return false;
}

struct SingleCalls : subject_test {
  void check_every_call(setup how) const {
    for (int number = 0; number < static_cast<int>(call::skip); ++number) {
      const auto what = static_cast<call>(number);
      if (!s.offers(what)) continue;
      // A pair is ordered by its own operator, which fast math blinds to NaNs and subnormals.
      const bool orders = operation_of(what) == call::min || operation_of(what) == call::max;
      if (s.has_fast_math && s.means == meaning::lexical && orders) continue;
      std::vector<value> cells;
      std::vector<action> actions;
      make_edge_cases(s, what, cells, actions);
      const outcome result = run(s, cells, actions, how);
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const value after = expected_after(s, what, cells[i], actions[i].operand);
        // Fast math may multiply by the divisor's reciprocal instead.
        const bool may_invert = s.has_fast_math && operation_of(what) == call::div;
        const value reciprocal{may_invert ? 1 / actions[i].operand[0] : 0};
        if (may_flush(s, what, {cells[i], actions[i].operand, after, reciprocal})) continue;
        const value returned = returns_old(what)   ? cells[i]
                               : returns_new(what) ? after
                                                   : result.returned[i];
        ASSERT_TRUE(same(result.cells[i], after) && same(result.returned[i], returned))
            << "call " << number << " in memory " << static_cast<int>(how.where) << " on "
            << testing::PrintToString(cells[i]) << " with "
            << testing::PrintToString(actions[i].operand)
            << "\ncell: " << holds(result.cells[i], after).message()
            << "\nreturned: " << holds(result.returned[i], returned).message();
      }
    }
  }
};

FOR_SUBJECTS(SingleCalls,
             [](const subject& s) { return s.offers(call::add) || s.offers(call::max); });

TEST_P(SingleCalls, InSharedMemories) {
  SKIP_UNDER_FAST_MATH();
  for (const memory where : s.memories) check_every_call({where});
}

// On a GPU the stack variables of all lanes have one address, and must not be folded together.
TEST_P(SingleCalls, OnTheStack) {
  SKIP_UNDER_FAST_MATH();
  check_every_call({memory::stack});
}

// The other tests pass over calls that do not build, so this pins which those are.
using Offers = subject_test;
FOR_SUBJECTS(Offers, [](const subject&) { return true; });

TEST_P(Offers, EveryCallThatItsTypeAllows) {
  const bool is_word = s.size <= 8 || (s.size == 16 && (!s.on_gpu || s.offers(call::update)));
  const bool can_return = is_word || s.policy.per_member;
  const bool adds = s.means != meaning::indexed;
  const bool orders = s.name.find("complex") == std::string::npos;
  const bool splits = s.means == meaning::memberwise;
  EXPECT_EQ(s.offers(call::add), adds);
  EXPECT_EQ(s.offers(call::sub_fetch), adds && can_return);
  EXPECT_EQ(s.offers(call::min), orders && (splits || is_word));
  EXPECT_EQ(s.offers(call::fetch_max), orders && can_return);
  EXPECT_EQ(s.offers(call::exchange), can_return);
  if (s.is_integer() || s.name == "float_default_auto") {
    for (int number = 0; number < static_cast<int>(call::skip); ++number) {
      const call operation = operation_of(static_cast<call>(number));
      const bool is_for_integers = operation >= call::mod && operation <= call::rshift;
      EXPECT_EQ(s.offers(static_cast<call>(number)), s.is_integer() || !is_for_integers) << number;
    }
  }
}

}  // namespace
}  // namespace body
