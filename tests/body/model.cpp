// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "body/model.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace body {
namespace {

constexpr int operation_count = 4;

bool wins(const subject& s, bool is_max, double a, double b) {
  if (std::isnan(a) || std::isnan(b)) {
    return std::isnan(a) != std::isnan(b) && std::isnan(a) == s.policy.propagates_nan;
  }
  if (a == b) return std::signbit(a) != std::signbit(b) && std::signbit(b) == is_max;
  return (a > b) == is_max;
}

value expected_extreme(const subject& s, bool is_max, value cell, value x) {
  const value& low = is_max ? cell : x;
  const value& high = is_max ? x : cell;
  switch (s.means) {
    case meaning::own: return low[1] < high[1] ? x : cell;
    case meaning::lexical:
      return low[0] < high[0] || (!(high[0] < low[0]) && low[1] < high[1]) ? x : cell;
    case meaning::indexed:
      if (same(x[0], cell[0])) return x[1] < cell[1] ? x : cell;
      return wins(s, is_max, x[0], cell[0]) ? x : cell;
    default:
      for (std::size_t m = 0; m < cell.size(); ++m) {
        if (wins(s, is_max, x[m], cell[m])) cell[m] = x[m];
      }
      return cell;
  }
}

}  // namespace

call operation_of(call what) {
  return what < call::load ? static_cast<call>(static_cast<int>(what) % operation_count) : what;
}

std::vector<call> forms_of(const subject& s, call operation) {
  std::vector<call> forms;
  for (int form = 0; form < 3; ++form) {
    const auto what = static_cast<call>(static_cast<int>(operation) + form * operation_count);
    if (s.offers(what)) forms.push_back(what);
  }
  return forms;
}

bool returns_old(call what) {
  return (what >= call::fetch_add && what <= call::fetch_max) || what == call::load ||
         what == call::exchange || what == call::update;
}

bool returns_new(call what) { return what >= call::add_fetch && what <= call::max_fetch; }

value expected_after(const subject& s, call what, value cell, value operand) {
  const call operation = operation_of(what);
  if (operation == call::load || operation == call::skip) return cell;
  if (operation == call::min || operation == call::max) {
    return expected_extreme(s, operation == call::max, cell, operand);
  }
  if (operation != call::add && operation != call::sub) return operand;
  if (operation == call::add && s.means == meaning::own) operand[1] = 1;
  for (std::size_t m = 0; m < static_cast<std::size_t>(s.members); ++m) {
    cell[m] = s.number.round(operation == call::add ? cell[m] + operand[m] : cell[m] - operand[m]);
  }
  return cell;
}

bool same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

bool same(const value& a, const value& b) {
  return std::equal(a.begin(), a.end(), b.begin(), [](double x, double y) { return same(x, y); });
}

testing::AssertionResult holds(const value& actual, const value& expected) {
  if (same(actual, expected)) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << testing::PrintToString(actual) << " instead of " << testing::PrintToString(expected);
}

std::vector<subject> subjects_where(bool (*predicate)(const subject&)) {
  std::vector<subject> chosen;
  std::copy_if(subjects().begin(), subjects().end(), std::back_inserter(chosen), predicate);
  return chosen;
}

}  // namespace body
