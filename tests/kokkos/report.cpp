// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// What FLOATOMIC_REPORT prints. Each test runs in a program of its own, which reads that anew.

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <cstdlib>

namespace kokkos_test {

struct idle_tag {};
struct idle {
  KOKKOS_FUNCTION void operator()(idle_tag /*tag*/, int /*i*/) const {}
};

void run_reported_kernels() {
  constexpr int points = 1 << 18;
  const Kokkos::View<double*> cells("cells", points);
  const auto sums = fa::create_scatter_view<fa::ScatterReproducible>(cells);
  const auto deposit = KOKKOS_LAMBDA(int i) { sums.access()(i) += 1; };
  const auto fill = KOKKOS_LAMBDA(int i) { cells(i) = 0; };
  for (int step = 0; step < 5; ++step) {
    fa::parallel_for("no scatter", points, fill);
    Kokkos::parallel_for("neither", points, fill);
    fa::parallel_for("ours", points, deposit);
    Kokkos::parallel_for("theirs", points, deposit);
    fa::parallel_for(Kokkos::RangePolicy<idle_tag>(0, 1), idle{});
    fa::contribute(cells, sums);
  }
  if (download(cells) != std::vector<double>(points, 2)) std::_Exit(1);
}

[[noreturn]] void run_with_report() {
  setenv("FLOATOMIC_REPORT", "1", 1);
  run_reported_kernels();
  Kokkos::finalize();
  std::_Exit(0);
}

TEST(ReportDeathTest, ListsTheKernelsThatScatterOrThatWeLaunch) {
  const bool chooses = fa::detail::chooses_senders<space>;
  const std::string time = " +[0-9][-+e.0-9]*", none = " +-", memory = " +[1-9][.0-9]+  ";
  const std::string calls = " +5  [a-z_ ]+" + time;
  const std::string rows[] = {
      " +5  -" + time + none + " +0.0  no scatter\n +. no ScatterView was found in the functor\n",
      calls + (chooses ? time : none) + memory + "ours\n( +. [a-z ,]+\n)?",
      calls + none + memory + "theirs\n" + (chooses ? " +. it runs in Kokkos' own launch\n" : ""),
      " +5  -" + time + none + " +0.0  kokkos_test::idle/kokkos_test::idle_tag\n[^\n]+\n$"};
  EXPECT_EXIT(run_with_report(), testing::ExitedWithCode(0),
              "MiB  kernel\n" + rows[0] + rows[1] + rows[2] + rows[3]);
}

TEST(ReportDeathTest, IsOffUnlessItIsAskedFor) {
  const auto run = [] {
    setenv("FLOATOMIC_REPORT", "0", 1);
    run_reported_kernels();
    std::_Exit(!fa::detail::is_reporting && !Kokkos::Profiling::profileLibraryLoaded() ? 0 : 2);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

}  // namespace kokkos_test
