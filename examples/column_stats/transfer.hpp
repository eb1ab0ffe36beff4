// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "column_stats/kernels.hpp"
#include "matrix/sparse_matrix.hpp"

#include <charconv>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>

// From the matrix into Views, and from Views into text.
namespace column_stats {

// The shortest text that reads back as the same number.
template <class Real>
std::string text(Real x) {
  if (std::isnan(x)) return "nan";
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof(digits), x).ptr};
}

template <class Real>
std::string text(Kokkos::complex<Real> x) {
  return text(x.real()) + "," + text(x.imag());
}

template <class T, class Make>
Kokkos::View<T*> make_view(const std::string& label, std::size_t size, Make make) {
  const Kokkos::View<T*> view(label, size);
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < size; ++i) host(i) = make(i);
  Kokkos::deep_copy(view, host);
  return view;
}

template <class Value, class Real>
entries<Value> upload(const matrix::sparse_matrix& m) {
  const auto narrowed = [&](double x, std::size_t i) {
    const auto narrow = static_cast<Real>(x);
    if (m.is_integer ? narrow != x : std::isinf(narrow) && !std::isinf(x)) {
      throw std::runtime_error(text(x) + " in row " + std::to_string(m.row[i] + 1) + ", column " +
                               std::to_string(m.column[i] + 1) +
                               " does not fit a float; leave out --single");
    }
    return narrow;
  };
  const std::size_t size = m.real.size();
  return {make_view<int>("row", size, [&](std::size_t i) { return m.row[i]; }),
          make_view<int>("column", size, [&](std::size_t i) { return m.column[i]; }),
          make_view<Value>("value", size, [&](std::size_t i) {
            if constexpr (is_real<Value>) {
              return narrowed(m.real[i], i);
            } else {
              return Value(narrowed(m.real[i], i), narrowed(m.imaginary[i], i));
            }
          })};
}

template <class View>
auto download(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

// Columns and rows count from 1. A column with no maximum has row 0.
template <class Value>
void write_csv(std::FILE* out, const columns<Value>& stats) {
  const auto sum = download(stats.sum);
  if constexpr (is_real<Value>) {
    const auto min = download(stats.min);
    const auto max = download(stats.max);
    const int no_row = floatomic::max_identity<peak<Value>>().index;
    std::fputs("column,sum,min,max,max_row\n", out);
    for (std::size_t c = 0; c < sum.size() && std::ferror(out) == 0; ++c) {
      std::fprintf(out, "%zu,%s,%s,%s,%d\n", c + 1, text(sum(c)).c_str(), text(min(c)).c_str(),
                   text(max(c).value).c_str(), max(c).index == no_row ? 0 : max(c).index + 1);
    }
  } else {
    std::fputs("column,sum_re,sum_im\n", out);
    for (std::size_t c = 0; c < sum.size() && std::ferror(out) == 0; ++c) {
      std::fprintf(out, "%zu,%s\n", c + 1, text(sum(c)).c_str());
    }
  }
}

}  // namespace column_stats
