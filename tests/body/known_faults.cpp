// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Small inputs on which other libraries go wrong, with the right answers written out.

#include "body/model.hpp"

#include <algorithm>
#include <cmath>

namespace body {
namespace {

// Runs `check(form, setup)` for each form of the operation, in each kind of shared memory.
struct fault_test : subject_test {
  template <class Check>
  void in_every_form(call operation, Check check) const {
    for (const call what : forms_of(s, operation)) {
      for (const memory where : s.memories) {
        SCOPED_TRACE(testing::Message() << "call " << static_cast<int>(what) << " in memory "
                                        << static_cast<int>(where));
        check(what, in(where));
      }
    }
  }

  static std::vector<action> on_first_cell(call what, const std::vector<value>& operands) {
    std::vector<action> actions;
    actions.reserve(operands.size());
    for (const value& operand : operands) actions.push_back({what, 0, operand});
    return actions;
  }

  // Both in the given order and all at once.
  void expect_final(call operation, value start, const std::vector<value>& operands,
                    value end) const {
    in_every_form(operation, [&](call what, setup how) {
      for (const int threads : {1, how.threads}) {
        const outcome result = run(s, {start}, on_first_cell(what, operands), {how.where, threads});
        EXPECT_TRUE(holds(result.cells[0], end));
      }
    });
  }

  // For max as given, and for min with every sign flipped.
  void expect_maximum(double start, const std::vector<double>& operands, double end) const {
    for (const double sign : {1, -1}) {
      const auto flipped = [&](double x) { return s.all(s.number.round(sign < 0 ? -x : x)); };
      std::vector<value> values(operands.size());
      std::transform(operands.begin(), operands.end(), values.begin(), flipped);
      expect_final(sign > 0 ? call::max : call::min, flipped(start), values, flipped(end));
    }
  }
};

using Extremes = fault_test;
FOR_SUBJECTS(Extremes, [](const subject& s) {
  return s.offers(call::max) && (s.means == meaning::memberwise || s.means == meaning::indexed);
});

TEST_P(Extremes, NanDoesNotEraseTheMaximum) {
  const double operands[] = {5, nan, 1};
  int order[] = {0, 1, 2};
  do {
    expect_maximum(-inf, {operands[order[0]], operands[order[1]], operands[order[2]]},
                   s.policy.propagates_nan ? nan : 5);
  } while (std::next_permutation(order, order + 3));
}

TEST_P(Extremes, StoredNanLeavesUnlessItPropagates) {
  expect_maximum(nan, {3}, s.policy.propagates_nan ? nan : 3);
  expect_maximum(-nan, {3}, s.policy.propagates_nan ? nan : 3);
}

TEST_P(Extremes, ZerosAreOrdered) {
  expect_maximum(0.0, {-0.0}, 0.0);
  expect_maximum(-0.0, {0.0}, 0.0);
  expect_maximum(-1, {-0.0}, -0.0);
}

TEST_P(Extremes, NegativeValuesAreOrdered) {
  std::vector<double> rising(512);
  for (std::size_t i = 0; i < rising.size(); ++i) rising[i] = static_cast<double>(i);
  expect_maximum(-1, rising, 511);
  expect_maximum(-inf, {-0.0153, -0.883}, -0.0153);
}

TEST_P(Extremes, OldValueIsReturned) {
  if (!s.offers(call::fetch_min)) GTEST_SKIP() << "the type has no whole-value form";
  const outcome result = run(s, {s.all(8)}, on_first_cell(call::fetch_min, {s.all(4), s.all(16)}),
                             {memory::global, 1});
  EXPECT_TRUE(holds(result.returned[0], s.all(8)));
  EXPECT_TRUE(holds(result.returned[1], s.all(4)));
  EXPECT_TRUE(holds(result.cells[0], s.all(4)));
}

using Sums = fault_test;
FOR_SUBJECTS(Sums, [](const subject& s) {
  return s.offers(call::add) && s.means != meaning::own && !s.is_integer();
});

TEST_P(Sums, NanEndsTheLoopAndStaysInItsMember) {
  value start = s.all(0), end = s.all(200);
  start[0] = end[0] = nan;
  expect_final(call::add, start, std::vector<value>(200, s.all(1)), end);
}

TEST_P(Sums, FractionsAddUp) {
  expect_final(call::add, s.all(0), std::vector<value>(4, s.all(1.25)), s.all(5));
}

TEST_P(Sums, NegativeZerosStayNegative) {
  expect_final(call::add, s.all(-0.0), std::vector<value>(70, s.all(-0.0)), s.all(-0.0));
}

using Subnormals = fault_test;
FOR_SUBJECTS(Subnormals, [](const subject& s) { return s.policy.keeps_subnormals; });

TEST_P(Subnormals, AreKept) {
  const double tiny = s.number.smallest_normal();
  expect_final(call::add, s.all(1.5 * tiny), {s.all(-tiny)}, s.all(tiny / 2));
  expect_final(call::sub, s.all(0), std::vector<value>(64, s.all(tiny / 256)), s.all(-tiny / 4));
}

using PairSums = fault_test;
FOR_SUBJECTS(PairSums, [](const subject& s) { return s.members == 2 && s.means != meaning::own; });

std::vector<value> one_and_index(int count) {
  std::vector<value> operands(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = {1, static_cast<double>(i)};
  return operands;
}

TEST_P(PairSums, BothMembersAddUp) {
  expect_final(call::add, {}, one_and_index(512), {512, 130816});
  expect_final(call::add, {}, std::vector<value>(128, {1, 2}), {128, 256});
  std::vector<value> operands = one_and_index(1000);
  for (value& x : operands) x = {-x[1], 2 * x[1]};
  expect_final(call::add, {}, operands, {-499500, 999000});
}

using LargeSums = fault_test;
FOR_SUBJECTS(LargeSums, [](const subject& s) {
  return s.means == meaning::memberwise && s.offers(call::add);
});

// No order of these adds overflows, but their own total does.
TEST_P(LargeSums, LanesDoNotOverflowTogether) {
  const double top = std::ldexp(1, std::ilogb(s.number.largest()));
  expect_final(call::add, s.all(-top), std::vector<value>(32, s.all(top / 16)), s.all(top));
}

// Types whose own alignment lets them start between two multiples of their size.
bool can_be_misaligned(const subject& s) {
  return s.members > 1 && s.alignment < s.size && s.means == meaning::memberwise && !s.policy.whole;
}

using Misaligned = fault_test;
FOR_SUBJECTS(Misaligned, can_be_misaligned);

TEST_P(Misaligned, VoidFormsWorkAtEveryNaturalAlignment) {
  value end = s.all(0);
  end[0] = 512, end[1] = 130816;
  for (std::size_t offset = s.alignment; offset < 16; offset += s.alignment) {
    for (const memory where : s.memories) {
      const outcome result = run(s, {{}}, on_first_cell(call::add, one_and_index(512)),
                                 {where, in(where).threads, offset});
      EXPECT_TRUE(holds(result.cells[0], end)) << "at offset " << offset;
    }
  }
}

using MisalignedDeathTest = fault_test;
FOR_SUBJECTS(MisalignedDeathTest,
             [](const subject& s) { return s.name.rfind("pair_default", 0) == 0; });

TEST_P(MisalignedDeathTest, WholeFormsNameBothRemedies) {
  // A forked child cannot use the GPU, and an emulated one cannot start a program.
  testing::FLAGS_gtest_death_test_style = s.on_gpu ? "threadsafe" : "fast";
  const auto add_whole = [&]() noexcept {
    run(s, {{}}, {{call::fetch_add, 0, {1, 2}}}, {memory::global, 1, 4});
  };
  EXPECT_DEATH(add_whole(), "alignas.*per_member");
}

using Indexed = fault_test;
FOR_SUBJECTS(Indexed,
             [](const subject& s) { return s.means == meaning::indexed && s.offers(call::min); });

TEST_P(Indexed, LowestIndexWinsATie) {
  std::vector<value> operands = {{1, 4}, {1, 9}, {2, 7}, {2, 8}};
  do {
    expect_final(call::min, {inf, 99}, operands, {1, 4});
    expect_final(call::max, {-inf, 99}, operands, {2, 7});
  } while (std::next_permutation(operands.begin(), operands.end()));
}

using Halves = fault_test;
FOR_SUBJECTS(Halves, [](const subject& s) { return s.size == 2 && !s.is_integer(); });

TEST_P(Halves, NeighboursKeepTheirBits) {
  const double odd_nan = s.number.decode(s.number.encode(inf) + 5);
  in_every_form(call::add, [&](call what, setup how) {
    for (const std::size_t offset : {0U, 2U}) {
      const outcome result =
          run(s, {{-0.0}, {1}, {odd_nan}}, {{what, 1, {1}}}, {how.where, 1, offset});
      EXPECT_EQ(s.number.encode(result.cells[0][0]), 0x8000U);
      EXPECT_EQ(result.cells[1][0], 2);
      EXPECT_EQ(s.number.encode(result.cells[2][0]), s.number.encode(inf) + 5);
    }
  });
}

// The allocation ends with this cell, which lets a memory checker see an overrun.
TEST_P(Halves, LastOfAnOddNumberIsUpdated) {
  for (const call operation : {call::add, call::max}) {
    for (const call what : forms_of(s, operation)) {
      EXPECT_EQ(run(s, {{0}, {0}, {0}}, {{what, 2, {3}}}).cells[2][0], 3);
    }
  }
}

}  // namespace
}  // namespace body
