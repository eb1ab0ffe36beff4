// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// parallel_scatter against ScatterView, from one cell to 2^24.

#include "scatter/histogram.hpp"
#include "scatter/race.hpp"
#include "scatter/rows.hpp"

namespace bench {
namespace {

// Sums of ones are exact, so the check allows nothing.
template <class T>
auto counting(int cells, int count) {
  return [=] {
    auto p = make_histogram(cells, count, at_random(cells), [](int) { return T{1}; });
    p.tolerance.assign(p.tolerance.size(), 0);
    return p;
  };
}

}  // namespace

void add_size_rows() {
  for (const int bits : {0, 5, 10, 12, 14, 16, 18, 20, 22, 24}) {
    const std::string column = "/2^" + std::to_string(bits);
    add_race("float scatter" + column, counting<float>(1 << bits, scatter_count));
    add_race("double scatter" + column, counting<double>(1 << bits, scatter_count));
  }
  for (const int bits : {10, 20}) {
    add_race("double scatter, a tenth of the updates/2^" + std::to_string(bits),
             counting<double>(1 << bits, scatter_count / 10));
  }
}

}  // namespace bench
