// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "exact_sum/terms.hpp"
#include "kokkos/support.hpp"

#include <algorithm>

namespace kokkos_test {

template <class T>
struct contribution {
  std::size_t cell;
  T value;
};

// Cells of very different scales, some with heavy cancellation, subnormals or many terms.
template <class Real>
std::vector<contribution<Real>> hard_contributions(std::size_t cells) {
  std::mt19937_64 random(11);
  std::vector<contribution<Real>> all;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const int top = terms::draw_top<Real>(random);
    const auto spread = static_cast<unsigned>(1 + cell % 5 * cell % 200);
    for (const Real x :
         terms::draw<Real>(random, cell % 50 == 0 ? 5000 : cell % 40, top, spread, cell % 3 == 1)) {
      all.push_back({cell, cell % 100 == 0 ? std::abs(x) : x});
    }
  }
  return all;
}

// What a serial loop gives, with a local_sum for each cell.
template <class Real>
std::vector<Real> local_sums(std::size_t cells, const std::vector<contribution<Real>>& all) {
  std::vector<fa::local_sum<Real>> sums(cells);
  for (const auto& c : all) sums[c.cell] += c.value;
  return {sums.begin(), sums.end()};
}

// Runs the contributions through an accessor of the target.
template <class Target>
struct contribute {
  Kokkos::View<contribution<typename Target::value_type>*> all;

  KOKKOS_FUNCTION void operator()(std::size_t i, const typename Target::accessor& out) const {
    out(all(i).cell) += all(i).value;
  }
};

}  // namespace kokkos_test
