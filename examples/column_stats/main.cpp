// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The sum, minimum and maximum of each column of a sparse matrix. Start with kernels.hpp.

#include "column_stats/baseline.hpp"
#include "column_stats/kernels.hpp"
#include "column_stats/options.hpp"
#include "column_stats/output.hpp"
#include "column_stats/transfer.hpp"
#include "matrix/generate.hpp"
#include "matrix/matrix_market.hpp"

#include <cstdio>
#include <exception>
#include <optional>

namespace column_stats {

template <class Value, class Real>
void analyse(const matrix::sparse_matrix& m, const options& given) {
  const entries<Value> a = upload<Value, Real>(m);
  const columns<Value> stats(static_cast<std::size_t>(m.columns));
  const timing seconds = race(a, stats);
  if (given.reproducible) {
    reset(stats);
    scatter<floatomic::ScatterReproducible>(a, stats);
  }
  if constexpr (is_real<Value>) find_rows<false>(a, stats);
  const Value sum =
      given.reproducible ? total<floatomic::exact_sum<Value>>(a).value() : total<Value>(a);
  std::optional<pending_file> csv;
  if (given.csv_path) csv.emplace(*given.csv_path, [&](std::FILE* out) { write_csv(out, stats); });

  std::printf("matrix    %d x %d, %zu entries, %s %s\n", m.rows, m.columns, a.value.size(),
              is_real<Value> ? "real" : "complex", given.single ? "float" : "double");
  std::printf("sum       %s\n", text(sum).c_str());
  if constexpr (is_real<Value>) {
    const auto extremes = range(a);
    std::printf("min       %s\nmax       %s\n", text(extremes.first).c_str(),
                text(extremes.second).c_str());
  }
  const Kokkos::DefaultExecutionSpace space;
  std::printf("back end  %s, on Kokkos' %s%s\n", floatomic::default_backend::name, space.name(),
              given.reproducible ? "; reproducible sums" : "");
  print(seconds);
  flush_standard_output();
  if (csv) csv->commit();
}

template <class Real>
void analyse_in(const matrix::sparse_matrix& m, const options& given) {
  m.is_complex ? analyse<Kokkos::complex<Real>, Real>(m, given) : analyse<Real, Real>(m, given);
}

}  // namespace column_stats

int main(int argc, char** argv) try {
  const column_stats::options given = column_stats::parse_options(argc, argv);
  column_stats::ignore_write_signals();
  if (given.help) {
    std::fputs(column_stats::usage, stdout);
    column_stats::flush_standard_output();
    return 0;
  }
  const matrix::sparse_matrix m = given.matrix_path ? matrix::read_matrix_market(*given.matrix_path)
                                                    : matrix::generate_matrix(50000, 64);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  given.single ? column_stats::analyse_in<float>(m, given)
               : column_stats::analyse_in<double>(m, given);
  return 0;
} catch (const std::invalid_argument& error) {
  std::fprintf(stderr, "column_stats: %s\n%s", error.what(), column_stats::usage);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "column_stats: %s\n", error.what());
  return 1;
}
