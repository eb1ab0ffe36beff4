// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Passes NaNs and infinities through real calls. Under -ffinite-math-only, Clang 17 and later
// assume that no argument or result is one.

#include <floatomic/atomic.hpp>

#include <cstdint>
#include <cstring>

namespace {

constexpr std::uint32_t quiet_nan = 0x7fc00000, infinity = 0x7f800000, five = 0x40a00000;

template <class NanPolicy>
bool max_gives(std::uint32_t start, std::uint32_t operand, std::uint32_t expected) {
  float cell, x;
  std::memcpy(&cell, &start, sizeof(cell));
  std::memcpy(&x, &operand, sizeof(x));
  floatomic::atomic_max(&cell, x, floatomic::policy<NanPolicy>{});
  std::uint32_t end;
  std::memcpy(&end, &cell, sizeof(end));
  return end == expected;
}

bool identity_loses_to_all() {
  return floatomic::maximum(floatomic::max_identity<float>(), -3e38F) == -3e38F &&
         floatomic::minimum(floatomic::min_identity<double>(), 1e308) == 1e308;
}

}  // namespace

int main() {
  using floatomic::ignore_nan, floatomic::propagate_nan;
  const bool right = max_gives<ignore_nan>(five, quiet_nan, five) &&
                     max_gives<ignore_nan>(quiet_nan, five, five) &&
                     max_gives<ignore_nan>(five, infinity, infinity) &&
                     max_gives<propagate_nan>(five, quiet_nan, quiet_nan) &&
                     identity_loses_to_all();
  return right ? 0 : 1;
}
