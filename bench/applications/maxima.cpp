// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Single atomic maxima of random values, on cells that are far apart and unevenly hot.

#include "applications/applications.hpp"
#include "scatter/histogram.hpp"
#include "support/suite.hpp"

#include <vector>

namespace bench {

template <class Real, bool IsKokkos>
struct raise_maxima {
  input<const int*, device_memory> bin;
  input<const Real*, device_memory> value;
  Real* maxima;

  KOKKOS_FUNCTION void operator()(int i) const {
    if constexpr (IsKokkos) {
      Kokkos::atomic_max(maxima + bin(i), value(i));
    } else {
      floatomic::atomic_max(maxima + bin(i), value(i));
    }
  }
};

namespace {

template <class Real>
std::vector<trial> race_on_zipf(scale size) {
  const int count = size.of(1 << 24), bins = size.of(1 << 20);
  const auto bin = tabulate(count, hashed_apart(bins, by_zipf(bins)));
  const auto value = tabulate(count, [](int i) { return static_cast<Real>(uniform(i)); });
  const auto expected = tabulate(bins, [](int) { return Real{0}; });
  for (int i = 0; i < count; ++i) expected(bin(i)) = std::max(expected(bin(i)), value(i));

  const Kokkos::View<Real*> maxima("maxima", static_cast<std::size_t>(bins));
  const auto is_correct = [=] {
    const auto found = Kokkos::create_mirror_view_and_copy(host_memory(), maxima);
    return std::equal(found.data(), found.data() + bins, expected.data());
  };
  const auto by = [&](const char* name, auto kernel) {
    const auto run = [=] {
      Kokkos::deep_copy(maxima, 0);
      return seconds_of([&] { for_each(count, kernel); });
    };
    return trial{name, static_cast<double>(count), run, is_correct, {}};
  };
  const auto bins_there = upload(bin);
  const auto values_there = upload(value);
  return {by("atomic_max", raise_maxima<Real, false>{bins_there, values_there, maxima.data()}),
          by("Kokkos", raise_maxima<Real, true>{bins_there, values_there, maxima.data()})};
}

}  // namespace

void sweep_maxima(scale size) {
  add_cell("sweep/float max, Zipf 1M", [=] { return race_on_zipf<float>(size); });
  add_cell("sweep/double max, Zipf 1M", [=] { return race_on_zipf<double>(size); });
}

}  // namespace bench
