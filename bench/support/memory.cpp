// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/memory.hpp"

#include <malloc.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace bench {
namespace {

// What an action left allocated, and by how much it exceeded that in between.
struct growth {
  double kept, passing;
};

// The value of a line such as "VmRSS: 120 kB".
double bytes_in(const char* path, const std::string& name) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.rfind(name, 0) == 0) return 1024 * std::stod(line.substr(name.size()));
  }
  throw std::runtime_error("cannot measure memory: no " + name + " in " + path);
}

// Freed blocks first go back to the system, or the next contender could reuse them unseen. This
// file counts pages exactly, where /proc/self/status may lag by many.
double resident_bytes() {
  malloc_trim(0);
  return bytes_in("/proc/self/smaps_rollup", "Anonymous:");
}

growth on_host(const std::function<void()>& action) {
  // malloc_trim does not reach the top of another thread's heap, so free must give that back.
  // Setting the threshold keeps glibc from raising it.
  mallopt(M_TRIM_THRESHOLD, 0);
  const double before = resident_bytes();
  if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush)) {  // Resets VmHWM.
    throw std::runtime_error("cannot measure memory: /proc/self/clear_refs is not writable");
  }
  action();
  const double after = resident_bytes();
  const char* const status = "/proc/self/status";
  return {after - before, bytes_in(status, "VmHWM:") - bytes_in(status, "VmRSS:")};
}

double device_bytes = 0, most_device_bytes = 0;

template <int Sign>
void count_allocation(Kokkos_Profiling_SpaceHandle space, const char* /*label*/,
                      const void* /*address*/, std::uint64_t bytes) {
  if (std::strcmp(space.name, Kokkos::HostSpace::name()) == 0) return;
  device_bytes += Sign * static_cast<double>(bytes);
  most_device_bytes = std::max(most_device_bytes, device_bytes);
}

growth on_device(const std::function<void()>& action) {
  Kokkos::Tools::Experimental::set_allocate_data_callback(count_allocation<1>);
  Kokkos::Tools::Experimental::set_deallocate_data_callback(count_allocation<-1>);
  device_bytes = most_device_bytes = 0;
  action();
  return {device_bytes, most_device_bytes - device_bytes};
}

}  // namespace

void memory_meter::watch(const std::function<void()>& action) {
  constexpr bool is_host =
      std::is_same_v<Kokkos::DefaultExecutionSpace::memory_space, Kokkos::HostSpace>;
  const growth change = (is_host ? on_host : on_device)(action);
  held_ += change.kept;
  peak_ = std::max(peak_, held_ + change.passing);
}

}  // namespace bench
