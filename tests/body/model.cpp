// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "body/model.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace body {
namespace {

constexpr int operation_count = static_cast<int>(call::fetch_add);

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

// In 128 bits nothing overflows but a product, whose low bits are the same when unsigned.
std::uint64_t expected_integer(const subject& s, call operation, std::uint64_t cell,
                               std::uint64_t operand) {
  __extension__ using wide = __int128;
  const wide range = wide{1} << 8 * s.size;
  const auto number = [&](std::uint64_t bits) {
    const wide x = bits % range;
    return s.means == meaning::signed_integer && x >= range / 2 ? x - range : x;
  };
  const wide a = number(cell), b = number(operand);
  const int places = b < 0 || b > 64 ? 64 : static_cast<int>(b);
  const wide result = [&]() -> wide {
    switch (operation) {
      case call::add: return a + b;
      case call::sub: return a - b;
      case call::min: return std::min(a, b);
      case call::max: return std::max(a, b);
      case call::mul: return static_cast<std::uint64_t>(cell * operand);
      case call::div: return a / b;
      case call::inc: return a + 1;
      case call::dec: return a - 1;
      case call::mod: return a % b;
      case call::bit_and: return a & b;
      case call::bit_or: return a | b;
      case call::bit_xor: return a ^ b;
      case call::nand: return ~(a & b);
      case call::lshift: return places == 64 ? 0 : cell << places;
      default: return a >> places;
    }
  }();
  return static_cast<std::uint64_t>(result & (range - 1));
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
  return (what >= call::fetch_add && what < call::add_fetch) || what == call::load ||
         what == call::exchange || what == call::compare_exchange || what == call::update;
}

bool returns_new(call what) { return what >= call::add_fetch && what < call::load; }

value expected_after(const subject& s, call what, value cell, value operand) {
  const call operation = operation_of(what);
  if (operation == call::load || operation == call::skip) return cell;
  if (operation >= call::store) return operand;
  if (s.is_integer()) {
    return from_integer(expected_integer(s, operation, to_integer(cell), to_integer(operand)));
  }
  if (operation == call::mul) return {s.number.round(cell[0] * operand[0])};
  if (operation == call::div) return {s.number.round(cell[0] / operand[0])};
  if (operation == call::inc) return {s.number.round(cell[0] + 1)};
  if (operation == call::dec) return {s.number.round(cell[0] - 1)};
  if (operation == call::min || operation == call::max) {
    return expected_extreme(s, operation == call::max, cell, operand);
  }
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
