// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kokkos/support.hpp"

#include <algorithm>
#include <cstdint>

namespace kokkos_test {

using counts_target = fa::ScatterSum<int*>;
using peaks_target = fa::ScatterMax<std::int8_t*>;

KOKKOS_INLINE_FUNCTION int cell_of(int i, int cells) { return i % 7 == 0 ? 0 : i / 3 * 11 % cells; }
KOKKOS_INLINE_FUNCTION std::int8_t height_of(int i) {
  return static_cast<std::int8_t>(i % 201 - 128);
}

void expect_serial_results(fa::scatter_method method, int cells) {
  constexpr int points = 200000;
  std::vector<int> counts(static_cast<std::size_t>(cells), -5);
  std::vector<std::int8_t> peaks(counts.size(), -100);
  const auto counts_view = upload(counts);
  const auto peaks_view = upload(peaks);
  fa::parallel_scatter(
      points,
      KOKKOS_LAMBDA(int i, const counts_target::accessor& count,
                    const peaks_target::accessor& peak) {
        count(cell_of(i, cells)) += height_of(i);
        peak(cell_of(i, cells)).max(height_of(i));
      },
      counts_target(counts_view, {method}), peaks_target(peaks_view, {method}));
  for (int i = 0; i < points; ++i) {
    const auto cell = static_cast<std::size_t>(cell_of(i, cells));
    counts[cell] += height_of(i);
    peaks[cell] = std::max(peaks[cell], height_of(i));
  }
  EXPECT_TRUE(same_bits(download(counts_view), counts));
  EXPECT_TRUE(same_bits(download(peaks_view), peaks));
}

TEST(IntegerScatter, GivesTheSerialResultByEveryMethod) {
  using method = fa::scatter_method;
  for (const method each :
       {method::automatic, method::atomics, method::private_copies, method::private_pages}) {
    for (const int cells : {1, 1001, 300007}) {
      SCOPED_TRACE(testing::Message()
                   << "method " << static_cast<int>(each) << ", " << cells << " cells");
      expect_serial_results(each, cells);
    }
  }
}

}  // namespace kokkos_test
