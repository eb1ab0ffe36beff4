// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Prints the version, the configured back end, and the method behind each operation and type.

#include "gpu_runtime.hpp"

#if defined(FLOATOMIC_HAS_KOKKOS)
#include <floatomic/kokkos.hpp>
#endif
#include <floatomic/atomic.hpp>

#include <complex>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

namespace info {

using floatomic::method;
using floatomic::operation;

// sub goes as add does, and min as max.
constexpr int column_count = 4;

template <class T>
FLOATOMIC_FUNCTION void ask(method* row) {
  row[0] = floatomic::method_of<T>(operation::add);
  row[1] = floatomic::method_of<T>(operation::fetch_add);
  row[2] = floatomic::method_of<T>(operation::max);
  row[3] = floatomic::method_of<T>(operation::fetch_max);
}

struct on_host {
  template <class T>
  static std::vector<method> methods() {
    std::vector<method> row(column_count);
    ask<T>(row.data());
    return row;
  }
};

#if defined(GPU_API)
template <class T>
__global__ void ask_gpu(method* row) {
  ask<T>(row);
}
#endif

#if defined(HAS_GPU_RUNTIME)
struct on_gpu {
  template <class T>
  static std::vector<method> methods() {
    const gpu::array<method> row{std::vector<method>(column_count)};
#if defined(GPU_API)
    ask_gpu<T><<<1, 1>>>(row.data());
#else
    gpu::queue().single_task([answers = row.data()] { ask<T>(answers); });
#endif
    return row.read();
  }
};
#endif

template <class Member, int Count>
struct plain {
  Member members[Count];
};

// Stands for any type that has operators of its own.
struct own_operators {
  float x, y;
  own_operators operator+(own_operators) const;
  bool operator<(own_operators) const;
};

// Stands for every 16-bit float, whose own headers need a GPU toolkit.
struct half {
  std::uint16_t bits;
};

}  // namespace info

template <>
struct floatomic::detail::float_format<info::half> : binary16 {};

namespace info {

std::string describe(method m) {
  if (m.uses == floatomic::technique::unavailable) return "-";
  const std::string notes = std::string(m.reads_first ? "R" : "") + (m.folds_lanes ? "F" : "") +
                            (m.per_member ? "M" : "");
  return floatomic::name_of(m.uses) + (notes.empty() ? "" : " [" + notes + "]");
}

void print_line(const char* type, const std::vector<std::string>& cells) {
  std::printf("  %-24s%-18s%-18s%-22s%s\n", type, cells[0].c_str(), cells[1].c_str(),
              cells[2].c_str(), cells[3].c_str());
}

template <class Where, class T>
void print_row(const char* type) {
  std::vector<std::string> cells;
  for (const method m : Where::template methods<T>()) cells.push_back(describe(m));
  print_line(type, cells);
}

template <class Where>
void print_table(const std::string& title) {
  std::printf("\n%s\n", title.c_str());
  print_line("type", {"add, sub", "(returning)", "min, max", "(returning)"});
  print_row<Where, float>("float");
  print_row<Where, double>("double");
  print_row<Where, half>("half, bfloat16");
  print_row<Where, plain<float, 2>>("2 floats");
  print_row<Where, plain<float, 3>>("3 floats");
  print_row<Where, plain<float, 4>>("4 floats");
  print_row<Where, plain<double, 2>>("2 doubles");
  print_row<Where, plain<double, 3>>("3 doubles");
  print_row<Where, plain<double, 4>>("4 doubles");
  print_row<Where, std::complex<float>>("complex<float>");
  print_row<Where, std::complex<double>>("complex<double>");
  print_row<Where, own_operators>("8 bytes, own operators");
  print_row<Where, floatomic::indexed<float, std::int32_t>>("indexed<float, int32>");
  print_row<Where, floatomic::indexed<float, std::int64_t>>("indexed<float, int64>");
  print_row<Where, floatomic::indexed<double, std::int64_t>>("indexed<double, any>");
#if defined(FLOATOMIC_HAS_KOKKOS)
  print_row<Where, Kokkos::pair<float, float>>("Kokkos::pair of floats");
#endif
}

void print_gpu() {
#if defined(HAS_GPU_RUNTIME)
  if (gpu::is_present()) return print_table<on_gpu>("GPU: " + gpu::name());
  std::puts("\nGPU: none found");
#else
  std::puts("\nGPU: this program was built without a GPU compiler");
#endif
}

}  // namespace info

int main(int argc, char** /*argv*/) try {
  if (argc > 1) {
    std::fputs("usage: floatomic-info (it takes no arguments)\n", stderr);
    return 2;
  }
  std::printf("floatomic %d.%d.%d\nconfigured back end: %s\n", FLOATOMIC_VERSION_MAJOR,
              FLOATOMIC_VERSION_MINOR, FLOATOMIC_VERSION_PATCH, floatomic::default_backend::name);
  info::print_table<info::on_host>("Host");
  info::print_gpu();
  std::puts(
      "\nFor the default policy, in global memory. R: reads first. F: folds lanes."
      "\nM: member by member. -: does not build.");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "floatomic-info: %s\n", error.what());
  return 1;
}
