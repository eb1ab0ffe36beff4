// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Reproducible sums against Kokkos' plain add, and against sorting for a segmented sum.

#include "scatter/histogram.hpp"
#include "scatter/race.hpp"
#include "scatter/rows.hpp"

#include <Kokkos_Sort.hpp>

#include <cstdint>

namespace bench {

using sort_keys = Kokkos::View<std::uint64_t*>;

// Sorts the updates by cell and then by number, and sums each cell's run in that order.
void sort_and_sum(const histogram<double>& updates, const sort_keys& keys,
                  const problem<histogram<double>>::view_type& target) {
  Kokkos::parallel_for(
      updates.count, KOKKOS_LAMBDA(int i) {
        keys(i) = static_cast<std::uint64_t>(updates.bin(i)) << 32 | static_cast<unsigned>(i);
      });
  Kokkos::sort(keys);
  Kokkos::parallel_for(
      updates.count, KOKKOS_LAMBDA(int first) {
        const std::uint64_t cell = keys(first) >> 32;
        if (first > 0 && keys(first - 1) >> 32 == cell) return;
        double sum = 0;
        for (int i = first; i < updates.count && keys(i) >> 32 == cell; ++i) {
          sum += updates.weight(static_cast<unsigned>(keys(i)));
        }
        target(cell) += sum;
      });
}

void add_reproducible_rows() {
  using Sums = floatomic::ScatterReproducibleSum<double*>;
  for (const int decades : {0, 12}) {
    for (const int bits : {10, 20}) {
      const auto make = [=] {
        return make_histogram(1 << bits, scatter_count, at_random(1 << bits), [=](int i) {
          const double digits = 2 * (uniform(i, 0) + uniform(i, 1) * 0x1p-32) - 1;
          return digits * std::exp2(-3.32 * decades * uniform(i, 2));
        });
      };
      const std::string name =
          std::string(decades == 0 ? "reproducible, uniform" : "reproducible, 12 decades") +
          (bits == 10 ? "/rand-1K" : "/rand-1M");
      add_cell(name, [make]() -> std::vector<trial> {
        const entrants enter(make());
        const auto sort = [](const auto& kernel, const auto& target) {
          return
              [=, keys = sort_keys("keys", scatter_count)] { sort_and_sum(kernel, keys, target); };
        };
        return {enter.by_parallel_scatter<Sums>("unbounded"),
                enter.by_parallel_scatter<Sums>("bounded", 1.0), enter.by_kokkos_atomics(),
                enter.by("Kokkos sort", sort)};
      });
    }
  }
}

}  // namespace bench
