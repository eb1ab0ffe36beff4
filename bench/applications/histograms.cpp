// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Kernels whose updates come in no order: histograms, a Monte Carlo tally, and k-means.

#include "applications/applications.hpp"
#include "applications/reproducible.hpp"
#include "scatter/histogram.hpp"

#include <functional>
#include <string>

namespace bench {

constexpr int features = 24;

// The update step of k-means: each point is added to its centroid.
template <class Memory>
struct k_means {
  using data_type = float* [features];
  int count;
  input<const int*, Memory> centroid;
  input<const float* [features], Memory> points;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int i, const Out& sums) const {
    const int own = centroid(i);
    for (int d = 0; d < features; ++d) sums(own, d) += points(i, d);
  }
};

namespace {

template <class Bin>
auto make_events(scale size, int bins, Bin bin_of) {
  return make_histogram(bins, size.of(1 << 24), bin_of, random_weight);
}

auto make_uniform(scale size) {
  const int bins = size.of(1 << 14);
  return make_events(size, bins, at_random(bins));
}

auto make_zipf(scale size, int full_bins, bool is_hashed) {
  const int bins = size.of(full_bins);
  return is_hashed ? make_events(size, bins, hashed_apart(bins, by_zipf(bins)))
                   : make_events(size, bins, by_zipf(bins));
}

// Events in every direction from the centre of a mesh, at an exponential distance of mean 4 cells.
auto make_tally(scale size) {
  const int side = size.of_side(128);
  return make_events(size, side * side * side, [side](int i) {
    const double distance = -4 * std::log(1 - uniform(i, 1));
    const double z = 2 * uniform(i, 2) - 1, across = std::sqrt(1 - z * z);
    const double angle = 2 * Kokkos::numbers::pi * uniform(i, 3);
    int cell = 0;
    for (const double part : {across * std::cos(angle), across * std::sin(angle), z}) {
      cell = cell * side + std::clamp(static_cast<int>(side / 2.0 + distance * part), 0, side - 1);
    }
    return cell;
  });
}

auto make_k_means(scale size) {
  const int count = size.of(1 << 20), centroids = size.of(2000);
  const auto points = uninitialised<float* [features]>(count);
  on_host_threads(count, [&](int i) {
    for (int d = 0; d < features; ++d) points(i, d) = static_cast<float>(uniform(i, d));
  });
  return sum_problem<k_means>(centroids, count, tabulate(count, at_random(centroids)), points);
}

template <class Real>
auto make_sweep(int bins, int count, const std::function<int(int)>& bin_of) {
  return make_histogram(bins, count, bin_of, [](int i) { return static_cast<Real>(uniform(i)); });
}

template <class Real>
void sweep_bins(const std::string& prefix, scale size) {
  const int count = size.of(1 << 23);
  const auto add = [&](const std::string& name, int number, int bins,
                       std::function<int(int)> bin_of) {
    add_race(prefix + name + " " + std::to_string(number), make_sweep<Real>, bins, count, bin_of);
  };
  for (const int run : {1, 2, 5, 64}) add("runs of", run, count, [=](int i) { return i / run; });
  // An odd multiple permutes a window whose size is a power of two.
  for (const int window : {32, 128, 1024}) {
    add("permuted in", window, count + window, [=](int i) {
      return i - i % window +
             static_cast<int>(
                 (static_cast<unsigned>(i) * (hash(static_cast<unsigned>(i / window)) | 1)) %
                 static_cast<unsigned>(window));
    });
  }
  for (const int window : {64, 256}) {
    add("random within", window, count + window,
        [=](int i) { return i + random_below(window, i); });
  }
  for (const int bins : {1 << 16, 1 << 22}) add("random in", bins, bins, at_random(bins));
  // The share of the first bins grows with the power.
  for (const int power : {2, 8}) {
    add("skew of power", power, 1 << 20,
        [=](int i) { return static_cast<int>(std::pow(uniform(i, 1), power) * (1 << 20)); });
  }
}

}  // namespace

void sweep_histograms(scale size) {
  sweep_bins<float>("sweep/float, ", size);
  sweep_bins<double>("sweep/double, ", size);
}

void add_histograms(scale size) {
  add_application("uniform", make_uniform, size);
  add_application("Zipf 64K", make_zipf, size, 1 << 16, false);
  add_application("Zipf 1M", make_zipf, size, 1 << 20, true);
  add_application("tally", make_tally, size);
}

void add_k_means(scale size) { add_application("k-means", make_k_means, size); }

}  // namespace bench
