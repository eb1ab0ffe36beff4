// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the functions must compute, stated with float comparisons where the header uses bits.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <map>
#include <set>
#include <vector>

namespace model {

using bits = std::uint64_t;  // A float, a double or two floats.

enum operation { add, min, max };
enum cell_type { f32, f64, f32x2 };

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// Only f32x2 has a second member.
inline bits pack(cell_type type, double x, double y) {
  const float members[] = {static_cast<float>(x), static_cast<float>(y)};
  bits packed = 0;
  if (type == f64) {
    std::memcpy(&packed, &x, sizeof x);
  } else {
    std::memcpy(&packed, members, type == f32 ? sizeof(float) : sizeof members);
  }
  return packed;
}

inline double member(cell_type type, bits packed, int index) {
  double whole = 0;
  float members[2] = {};
  std::memcpy(&whole, &packed, sizeof packed);
  std::memcpy(members, &packed, sizeof packed);
  return type == f64 ? whole : members[index];
}

/// Which NaN results is unspecified, so comparisons first turn them all into one.
inline bits canonical(cell_type type, bits packed) {
  const double x = member(type, packed, 0);
  const double y = member(type, packed, 1);
  return pack(type, std::isnan(x) ? nan : x, std::isnan(y) ? nan : y);
}

inline double combine(operation op, double a, double b) {
  if (op == add) return a + b;
  if (std::isnan(a)) return b;
  if (std::isnan(b)) return a;
  const bool a_is_lower = a == b ? std::signbit(a) : a < b;
  return a_is_lower == (op == min) ? a : b;
}

inline bits combine(cell_type type, operation op, bits a, bits b) {
  return canonical(type, pack(type, combine(op, member(type, a, 0), member(type, b, 0)),
                              combine(op, member(type, a, 1), member(type, b, 1))));
}

struct call {
  bits operand;
  bits returned;
};

/// Whether some serial order of the calls returns these values and takes a cell from `first` to
/// `last`. The cell must never come back to a value that it has left.
inline bool is_serial(cell_type type, operation op, bits first, const std::vector<call>& calls,
                      bits last) {
  std::map<bits, bits> changes;
  std::set<bits> reads;
  for (const call& c : calls) {
    const bits before = canonical(type, c.returned);
    const bits after = combine(type, op, before, c.operand);
    if (after == before) {
      reads.insert(before);
    } else if (!changes.emplace(before, after).second) {
      return false;
    }
  }
  for (bits state = canonical(type, first);;) {
    reads.erase(state);
    const auto change = changes.extract(state);
    if (change.empty()) return changes.empty() && reads.empty() && state == canonical(type, last);
    state = change.mapped();
  }
}

}  // namespace model
