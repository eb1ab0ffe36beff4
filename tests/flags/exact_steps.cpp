// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The reproducible sums take some terms apart by floating-point steps. Those must stay exact under
// fast math, with subnormals flushed, and in another rounding mode.

#include <floatomic/detail/exact/floating_bins.hpp>
#include <floatomic/detail/scatter/senders/binned_cells.hpp>
#include <floatomic/exact_sum.hpp>

#include <algorithm>
#include <cfenv>
#include <random>

namespace {

using namespace floatomic::detail;

// The terms have exponent fields of at most `top`, and lose no digit in the bins.
bool is_exact(std::mt19937_64& random, word64 top) {
  binned_sum integers;
  floating_bins<double> doubles;
  floatomic::exact_sum<double> exact;
  alignas(32) word64 words[7] = {};
  const binned_cells<double> shared{words, 1};
  for (int i = 0; i < 100; ++i) {
    const word64 exponent = top - std::min<word64>(top, random() % 40);
    const auto x = from_bytes<double>((random() & 0x800fffffffffffff) | exponent << 52);
    integers.add(x);
    exact += x;
    shared.add(0, x);
    if (doubles.add_if_easy(x)) continue;
    binned_sum so_far = doubles.as_integers();
    so_far.add(x);
    doubles = floating_bins<double>(so_far);
  }
  unsigned errors = 0;
  const double sum = shared.read(0).added_to(0.0, errors);
  const binned_sum found = doubles.as_integers();
  return std::equal(found.bins, found.bins + kept_bins, integers.bins) &&
         to_word(sum) == to_word(exact.value());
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
