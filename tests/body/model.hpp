// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "harness/subject.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <vector>

// What each call should do, in plain doubles and with no code from the library.
namespace body {

using namespace harness;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

// The void form of a call.
call operation_of(call what);

// Those of the void, old-value and new-value forms that the subject offers.
std::vector<call> forms_of(const subject& s, call operation);

bool returns_old(call what);
bool returns_new(call what);

value expected_after(const subject& s, call what, value cell, value operand);

// Zeros are told apart, and all NaNs are alike.
bool same(double a, double b);
bool same(const value& a, const value& b);
testing::AssertionResult holds(const value& actual, const value& expected);

// The test is run for each subject that the predicate accepts.
#define FOR_SUBJECTS(Suite, predicate)                                            \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Suite);                           \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(subjects_where(predicate)), \
                           testing::PrintToStringParamName())

std::vector<subject> subjects_where(bool (*predicate)(const subject&));

struct subject_test : testing::TestWithParam<subject> {
  const subject& s = GetParam();

  // As many threads as the subject's scope allows.
  setup in(memory where) const { return {where, s.policy.one_thread ? 1 : many_threads}; }
};

}  // namespace body
