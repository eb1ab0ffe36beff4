// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The lowest, highest and total temperature of each weather station. A failed reading is a NaN.

#include "host.hpp"

#include <cmath>
#include <exception>
#include <iostream>
#include <vector>

constexpr char kernels[] = R"(
kernel void summarise(global const int* station, global const float* reading,
                      global float* lowest, global float* highest, global float* total) {
  const int s = station[get_global_id(0)];
  const float t = reading[get_global_id(0)];
  floatomic_fetch_min_f32_global(&lowest[s], t);  // min and max ignore a NaN
  floatomic_fetch_max_f32_global(&highest[s], t);
  if (!isnan(t)) floatomic_fetch_add_f32_global(&total[s], t);  // a sum would keep it
}
)";

int main() try {
  const auto device = host::find_device();
  if (!device) {
    std::cerr << host::no_device << '\n';
    return host::skip_exit_code;
  }
  const host::session session(*device);

  using floats = std::vector<float>;
  const std::vector<cl_int> station{0, 1, 0, 1, 0, 1};
  const floats reading{5.0F, -3.5F, NAN, -0.5F, 1.0F, -8.0F};
  const cl::Buffer lowest = session.upload(floats(2, INFINITY));
  const cl::Buffer highest = session.upload(floats(2, -INFINITY));
  const cl::Buffer total = session.upload(floats(2, 0.0F));

  cl::Kernel summarise(session.build(kernels), "summarise");
  session.run(summarise, reading.size(), cl::NullRange, session.upload(station),
              session.upload(reading), lowest, highest, total);

  const floats low = session.download<float>(lowest);
  const floats high = session.download<float>(highest);
  const floats sum = session.download<float>(total);
  for (std::size_t s = 0; s < sum.size(); ++s) {
    std::cout << "station " << s << ": " << low[s] << " to " << high[s] << ", total " << sum[s]
              << '\n';
  }
  return low == floats{1, -8} && high == floats{5, -0.5F} && sum == floats{6, -12} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
