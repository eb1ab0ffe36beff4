// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos.hpp>
#include <floatomic/scatter_view.hpp>

// The statistics of a sparse matrix, by column and as a whole. Value is real or complex.
namespace column_stats {

template <class Value>
constexpr bool is_real = std::is_floating_point_v<Value>;

template <class Value>
struct entries {
  Kokkos::View<int*> row, column;
  Kokkos::View<Value*> value;
};

// A column's maximum, with the lowest row that holds it.
template <class Real>
using peak = floatomic::indexed<Real, int>;

// Before sm_90, and on AMD, no instruction updates a double together with its row.
template <class Real>
KOKKOS_FUNCTION constexpr bool has_argmax() {
  return floatomic::method_of<peak<Real>>(floatomic::operation::max).uses !=
         floatomic::technique::unavailable;
}

// A Kokkos that can have only one thread makes its atomics plain code. This policy does the same.
#if defined(KOKKOS_ENABLE_SERIAL_ATOMICS) || defined(KOKKOS_ENABLE_ATOMICS_BYPASS)
using policy = floatomic::policy<floatomic::thread_scope>;
#else
using policy = floatomic::policy<>;
#endif

template <class Real>
struct columns {
  Kokkos::View<Real*> sum, min;
  Kokkos::View<peak<Real>*> max;

  explicit columns(std::size_t count) : sum("sum", count), min("min", count), max("max", count) {}

  KOKKOS_FUNCTION void reset(int column) const {
    sum(column) = 0;
    min(column) = floatomic::min_identity<Real>();
    max(column) = floatomic::max_identity<peak<Real>>();
  }

  KOKKOS_FUNCTION void update_extremes(int row, int column, Real x) const {
    floatomic::atomic_min(&min(column), x, policy{});
    if constexpr (has_argmax<Real>()) {
      floatomic::atomic_max(&max(column), {x, row}, policy{});
    } else {
      floatomic::atomic_max(&max(column).value, x, policy{});
    }
  }
};

// Complex numbers have no order, so they only have sums.
template <class Real>
struct columns<Kokkos::complex<Real>> {
  Kokkos::View<Kokkos::complex<Real>*> sum;

  explicit columns(std::size_t count) : sum("sum", count) {}

  KOKKOS_FUNCTION void reset(int column) const { sum(column) = 0; }
  KOKKOS_FUNCTION void update_extremes(int /*row*/, int /*column*/,
                                       Kokkos::complex<Real> /*x*/) const {}
};

template <class Columns>
void reset(const Columns& out) {
  Kokkos::parallel_for(
      "column_stats::reset", out.sum.size(),
      KOKKOS_LAMBDA(std::size_t column) { out.reset(static_cast<int>(column)); });
}

// With floatomic::ScatterReproducible as Op, the sums depend neither on the entries' order nor on
// the processor.
template <class Op, class Value>
void scatter(const entries<Value>& a, const columns<Value>& out) {
  auto sums = floatomic::create_scatter_view<Op>(out.sum);
  floatomic::parallel_for(
      "column_stats::scatter", a.value.size(), KOKKOS_LAMBDA(std::size_t i) {
        sums.access()(a.column(i)) += a.value(i);
        out.update_extremes(a.row(i), a.column(i), a.value(i));
      });
  floatomic::contribute(out.sum, sums);
}

// What an argmax saves: a second pass that looks for the rows of the maxima. It runs only on the
// processors that have one, or only on the others.
template <bool WhereThereIsAnArgmax, class Real>
void find_rows(const entries<Real>& a, const columns<Real>& out) {
  Kokkos::parallel_for(
      "column_stats::rows", a.value.size(), KOKKOS_LAMBDA(std::size_t i) {
        peak<Real>& best = out.max(a.column(i));
        if (has_argmax<Real>() == WhereThereIsAnArgmax &&
            peak<Real>{a.value(i), 0} == peak<Real>{best.value, 0}) {
          Kokkos::atomic_fetch_min(&best.index, a.row(i));
        }
      });
}

// Total is a Value, or a floatomic::exact_sum of it.
template <class Total, class Value>
Total total(const entries<Value>& a) {
  Total result;
  Kokkos::parallel_reduce(
      "column_stats::total", a.value.size(),
      KOKKOS_LAMBDA(std::size_t i, Total& sum) { sum += a.value(i); },
      floatomic::Sum<Total>(result));
  return result;
}

template <class Real>
Kokkos::pair<Real, Real> range(const entries<Real>& a) {
  Kokkos::pair<Real, Real> result;
  Kokkos::parallel_reduce(
      "column_stats::range", a.value.size(),
      KOKKOS_LAMBDA(std::size_t i, Real& min, Real& max) {
        min = floatomic::minimum(min, a.value(i));
        max = floatomic::maximum(max, a.value(i));
      },
      floatomic::Min<Real>(result.first), floatomic::Max<Real>(result.second));
  return result;
}

}  // namespace column_stats
