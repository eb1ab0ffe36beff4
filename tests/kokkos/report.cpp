// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// What FLOATOMIC_REPORT prints. Each test runs in a program of its own, which reads that anew.

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <cstdlib>

namespace kokkos_test {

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
  const std::string time = " +[0-9][-+e.0-9]*", memory = " +[1-9][.0-9]+ ";
  const std::string rows = fa::detail::chooses_senders<space>
                               ? "ours +5 +[a-z_]+" + time + time + memory +
                                     "[^\n]*\ntheirs +5 +folded" + time + " +-" + memory +
                                     " it runs in Kokkos' own launch\n$"
                               : "ours +5 +[a-z ]+" + time + " +-" + memory +
                                     " \ntheirs +5 +[a-z ]+" + time + " +-" + memory + " \n$";
  EXPECT_EXIT(run_with_report(), testing::ExitedWithCode(0),
              "what stood in the way\nno scatter +5 +-" + time +
                  " +- +0.0  no ScatterView was found in the functor\n" + rows);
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
