// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Gathers particles into the cells of a grid. This one file builds as CUDA or as HIP.

#include "gpu_runtime.hpp"

#include <floatomic/atomic.hpp>

#include <cstdio>
#include <limits>
#include <vector>

struct vector2 {
  float x, y;
};

struct particle {
  int cell;
  vector2 momentum;
  float temperature;  // NaN if it was not measured
};

struct statistics {
  vector2 momentum{0, 0};
  float coldest = floatomic::min_identity<float>();
  floatomic::indexed<float, int> hottest = floatomic::max_identity<decltype(hottest)>();
};

__host__ __device__ void record(const particle& p, int index, statistics* cells) {
  statistics& cell = cells[p.cell];
  floatomic::atomic_add(&cell.momentum, p.momentum);
  floatomic::atomic_min(&cell.coldest, p.temperature);
  floatomic::atomic_max(&cell.hottest, {p.temperature, index});
}

__global__ void record_all(const particle* particles, int count, statistics* cells) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) record(particles[i], i, cells);
}

// The momenta are small integers, so their sums are the same in any order.
particle make_particle(int i) {
  const float temperature =
      i % 10 == 0 ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(i % 997 - 300);
  return {i / 1000 % 4, {static_cast<float>(i % 5 - 1), static_cast<float>(i % 3)}, temperature};
}

int main() try {
  if (!gpu::is_present()) {
    std::puts("Skipped: no GPU is present.");
    return 77;
  }
  constexpr int count = 1000000;
  std::vector<statistics> on_host(4);
  const gpu::array<statistics> on_gpu(on_host);

  std::vector<particle> particles;
  for (int i = 0; i < count; ++i) {
    particles.push_back(make_particle(i));
    record(particles.back(), i, on_host.data());
  }
  const gpu::array<particle> input(particles);
  record_all<<<(count + 255) / 256, 256>>>(input.data(), count, on_gpu.data());

  bool agree = true;
  const statistics* expected = on_host.data();
  for (const statistics& cell : on_gpu.read()) {
    std::printf("momentum (%g, %g), coldest %g, hottest %g (particle %d)\n", cell.momentum.x,
                cell.momentum.y, cell.coldest, cell.hottest.value, cell.hottest.index);
    agree &= cell.momentum.x == expected->momentum.x && cell.momentum.y == expected->momentum.y &&
             cell.coldest == expected->coldest && cell.hottest.value == expected->hottest.value &&
             cell.hottest.index == expected->hottest.index;
    ++expected;
  }
  std::printf("%s and the host %s.\n", gpu::name().c_str(), agree ? "agree" : "DISAGREE");
  return agree ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
