// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// MTTKRP, the main step in decomposing a sparse tensor: a team kernel.

#include "applications/applications.hpp"
#include "applications/reproducible.hpp"
#include "scatter/histogram.hpp"

namespace bench {

// Each entry adds the product of two factors' rows to a row of the third.
template <class Memory>
struct mttkrp {
  using data_type = double**;
  using factor = Kokkos::View<const double**, Kokkos::LayoutRight, Memory>;
  static constexpr int entries_of_a_team = 8;
  int count;
  input<const int* [3], Memory> index;
  input<const double*, Memory> value;
  factor second, third;

  // Host threads gain nothing by sharing a team.
  teams policy() const {
    return {(count + entries_of_a_team - 1) / entries_of_a_team, on_gpu ? entries_of_a_team : 1,
            second.extent_int(1)};
  }

  template <class Out>
  KOKKOS_FUNCTION void operator()(const teams::member_type& team, const Out& first) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, entries_of_a_team), [&](int own) {
      const int e = team.league_rank() * entries_of_a_team + own;
      if (e >= count) return;
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, second.extent_int(1)),
                           [&](int r) { add(e, r, first); });
    });
  }

  // For the serial result.
  template <class Out>
  KOKKOS_FUNCTION void operator()(int e, const Out& first) const {
    for (int r = 0; r < second.extent_int(1); ++r) add(e, r, first);
  }

  template <class Out>
  KOKKOS_FUNCTION void add(int e, int r, const Out& first) const {
    first(index(e, 0), r) += value(e) * second(index(e, 1), r) * third(index(e, 2), r);
  }
};

namespace {

auto make_mttkrp(scale size) {
  constexpr int rank = 16;
  const int count = size.of(1 << 22), rows = size.of(20000);
  const auto index = uninitialised<int* [3]>(count);
  on_host_threads(count, [&, skewed = by_zipf(rows)](int e) {
    index(e, 0) = skewed(e);
    for (int mode = 1; mode < 3; ++mode) index(e, mode) = random_below(rows, 2 * e + mode);
  });
  const auto make_factor = [&](int mode) {
    const Kokkos::View<double**, Kokkos::LayoutRight, host_memory> factor(
        "factor", static_cast<std::size_t>(rows), rank);
    on_host_threads(rows * rank, [&](int i) { factor.data()[i] = uniform(i, mode); });
    return factor;
  };
  return sum_problem<mttkrp>({rows, rank}, count, index, tabulate(count, random_weight),
                             make_factor(1), make_factor(2));
}

}  // namespace

void add_tensors(scale size) { add_as_written("MTTKRP", make_mttkrp, size); }

}  // namespace bench
