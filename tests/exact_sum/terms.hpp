// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <utility>
#include <vector>

// Hard sums, and exact arithmetic that shares no code with the library.
namespace terms {

// The exact sum less `result`, to a double's precision. Partials that do not overlap hold the sum.
template <class Real>
double error_of(Real result, std::vector<Real> terms) {
  terms.push_back(-result);
  std::vector<double> partials;
  for (double x : terms) {
    std::size_t kept = 0;
    for (double y : partials) {
      if (std::abs(x) < std::abs(y)) std::swap(x, y);
      const double high = x + y, low = y - (high - x);
      if (low != 0) partials[kept++] = low;
      x = high;
    }
    partials.resize(kept);
    partials.push_back(x);
  }
  double error = 0;
  for (const double x : partials) error += x;
  return error;
}

// Terms of either sign below 2^top, spread over `spread` binades, and the same on every platform.
// If `cancels`, most come with their negative.
template <class Real>
std::vector<Real> draw(std::mt19937_64& random, std::size_t count, int top, unsigned spread,
                       bool cancels) {
  constexpr int digits = std::numeric_limits<Real>::digits;
  std::vector<Real> terms;
  while (terms.size() < count) {
    const auto fraction = static_cast<Real>(random() >> (64 - digits));
    const Real x = std::ldexp(fraction, top - digits - static_cast<int>(random() % spread));
    terms.push_back(random() % 2 == 0 ? x : -x);
    if (cancels && random() % 16 != 0) terms.push_back(-terms.back());
  }
  return terms;
}

// From subnormal sums up to nearly the largest that cannot overflow.
template <class Real>
int draw_top(std::mt19937_64& random) {
  using limits = std::numeric_limits<Real>;
  constexpr int lowest = limits::min_exponent - 10, span = limits::max_exponent - 20 - lowest;
  return lowest + (random() % 8 == 0 ? 0 : static_cast<int>(random() % span));
}

}  // namespace terms
