// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Whole kernels: parallel_scatter by size, other kernels, and reproducible sums.
// Usage: bench_scatter [FILE.mtx...] [Google Benchmark's options]

#include "scatter/rows.hpp"
#include "support/suite.hpp"

int main(int argc, char** argv) {
  return bench::run_suite(argc, argv, [](int count, char** arguments) {
    bench::add_other_kernels({arguments + 1, arguments + count});
    bench::add_size_rows();
    bench::add_reproducible_rows();
  });
}
