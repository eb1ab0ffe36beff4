// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "scatter/problem.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace bench {

template <class T, class Memory = device_memory>
struct histogram {
  using data_type = T*;
  int count;
  input<const int*, Memory> bin;
  input<const T*, Memory> weight;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int i, const Out& out) const {
    out(bin(i)) += weight(i);
  }
};

template <class Bin, class Weight>
auto make_histogram(int bins, int count, Bin bin_of, Weight weight_of) {
  return sum_problem<histogram, decltype(weight_of(0))>(bins, count, tabulate(count, bin_of),
                                                        tabulate(count, weight_of));
}

inline auto at_random(int bins) {
  return [bins](int i) { return random_below(bins, i); };
}

// Bin k gets a share near 1/k, as in Zipf's law.
inline auto by_zipf(int bins) {
  return [bins, range = std::log(bins + 1)](int i) {
    return std::min(bins, static_cast<int>(std::exp(uniform(i, 1) * range))) - 1;
  };
}

// Multiplying by a prime above the number of bins permutes them.
template <class Bin>
auto hashed_apart(int bins, Bin bin_of) {
  return [=](int i) { return static_cast<int>(bin_of(i) * std::int64_t{2654435761} % bins); };
}

inline double random_weight(int i) { return uniform(i); }

}  // namespace bench
