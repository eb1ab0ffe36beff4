// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The reproducible sums take some terms apart by floating-point steps. Those must stay exact under
// fast math, with subnormals flushed, and in another rounding mode.

#include <floatomic/exact_sum.hpp>
#include <floatomic/local_sum.hpp>

#include <algorithm>
#include <cfenv>
#include <random>

namespace {

using namespace floatomic::detail;

// The terms have exponent fields of at most `top`, and lose no digit in the bins.
bool is_exact(std::mt19937_64& random, word64 top) {
  floatomic::local_sum<double> binned;
  floatomic::exact_sum<double> rest;
  for (int i = 0; i < 100; ++i) {
    const word64 exponent = top - std::min<word64>(top, random() % 40);
    const auto x = from_bytes<double>((random() & 0x800fffffffffffff) | exponent << 52);
    binned += x;
    rest += x;
  }
  if (to_word(binned.value()) != to_word(rest.value())) return false;
  rest -= binned;
  return magnitude_bits(rest.value()) == 0;
}

}  // namespace

int main() try {
  std::fesetround(FE_UPWARD);
  std::mt19937_64 random(1);
  for (word64 top = 1; top < 2035; ++top) {
    if (!is_exact(random, top)) return 1;
  }
  return 0;
} catch (const std::exception&) {
  return 1;
}
