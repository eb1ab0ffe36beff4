// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "scatter/race.hpp"

namespace bench {

constexpr int scatter_count = on_gpu ? 1 << 24 : 1 << 22;

template <class T>
struct histogram {
  using data_type = T*;
  int count;
  Kokkos::View<const int*> bin;
  Kokkos::View<const T*> weight;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int i, const Out& out) const {
    out(bin(i)) += weight(i);
  }
};

inline double uniform(unsigned i) { return hash(i) * 0x1p-32; }

template <class T, class Bin, class Weight>
problem<histogram<T>> make_histogram(int bins, int count, Bin bin_of, Weight weight_of) {
  std::vector<int> bin(static_cast<std::size_t>(count));
  std::vector<T> weight(bin.size());
  serial_sums<T> sums(static_cast<std::size_t>(bins));
  for (unsigned i = 0; i < bin.size(); ++i) {
    bin[i] = bin_of(i);
    weight[i] = static_cast<T>(weight_of(i));
    sums.add(static_cast<std::size_t>(bin[i]), weight[i]);
  }
  return sums.for_kernel(histogram<T>{count, upload(bin), upload(weight)},
                         Kokkos::View<T*>("bins", static_cast<std::size_t>(bins)));
}

inline auto at_random(int bins) {
  return [bins](unsigned i) { return static_cast<int>(hash(i) % static_cast<unsigned>(bins)); };
}

// One source file each, so that they compile side by side.
void add_size_rows();
void add_reproducible_rows();
void add_real_kernels(const std::vector<std::string>& matrix_paths);

}  // namespace bench
