// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// One call on each cell: every call, on every pair of awkward values.

#include "body/model.hpp"

#include <cmath>

namespace body {
namespace {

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

// Unless told otherwise, an add may flush subnormals.
bool may_flush(const subject& s, call what, std::initializer_list<value> values) {
  if (s.policy.keeps_subnormals || operation_of(what) > call::sub) return false;
  for (const value& x : values) {
    for (const double member : x) {
      if (member != 0 && std::abs(member) < s.number.smallest_normal()) return true;
    }
  }
  return false;
}

struct SingleCalls : subject_test {
  void check_every_call(setup how) const {
    const std::vector<double> edges = edge_values(s.number);
    for (int number = 0; number < static_cast<int>(call::skip); ++number) {
      const auto what = static_cast<call>(number);
      if (!s.offers(what)) continue;
      std::vector<value> cells;
      std::vector<action> actions;
      for (std::size_t i = 0; i < edges.size() * edges.size(); ++i) {
        cells.push_back(edge_value(s, edges, i / edges.size(), 1));
        actions.push_back({what, static_cast<int>(i), edge_value(s, edges, i, i % 3)});
      }
      const outcome result = run(s, cells, actions, how);
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const value after = expected_after(s, what, cells[i], actions[i].operand);
        if (may_flush(s, what, {cells[i], actions[i].operand, after})) continue;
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
  for (const memory where : s.memories) check_every_call({where});
}

// On a GPU the stack variables of all lanes have one address, and must not be folded together.
TEST_P(SingleCalls, OnTheStack) { check_every_call({memory::stack}); }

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
}

}  // namespace
}  // namespace body
