// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// One call on a cell for every input: each float against the edge values in both roles, and each
// pair of halves. With an argument N below 32, a seeded sample of 2^N inputs.

#include "harness/describe.hpp"
#include "harness/halves.hpp"
#include "harness/oracle.hpp"
#include "harness/parallel.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <limits>
#include <string>

namespace sweep {

using namespace harness;
using std::uint32_t, std::uint64_t;
namespace fa = floatomic;

constexpr uint32_t threads = on_gpu ? 1 << 19 : 1;

template <class To, class From>
FLOATOMIC_FUNCTION To low_bytes(From from) {
  To to{0.0F};
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

template <class T>
FLOATOMIC_FUNCTION uint64_t bits_of(T x) {
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof(T));
  return bits;
}

// Floats and doubles, which the processor can judge by itself.
template <class T>
struct native {
  using type = T;
  const T* edges;
  int edge_count;

  template <class Check>
  FLOATOMIC_FUNCTION void for_pairs(uint32_t input, Check check) const {
    const uint64_t bits = sizeof(T) == 4 ? input : uint64_t{input} << 32 | scramble(input);
    const T x = low_bytes<T>(bits);
    for (int i = 0; i < edge_count; ++i) {
      check(edges[i], x);
      check(x, edges[i]);
    }
    // The upper half of a double must not decide alone.
    if constexpr (sizeof(T) == 8) check(x, low_bytes<T>(bits ^ input));
  }
  FLOATOMIC_FUNCTION T number(T x) const { return x; }
  FLOATOMIC_FUNCTION T sum(T a, T b) const { return a + b; }
};

// Halves, which are judged as doubles.
template <class T>
struct tabulated {
  using type = T;
  const double* values;
  int fraction_bits, lowest_exponent;
  double largest;

  template <class Check>
  FLOATOMIC_FUNCTION void for_pairs(uint32_t input, Check check) const {
    check(low_bytes<T>(input >> 16), low_bytes<T>(input));
  }
  FLOATOMIC_FUNCTION double number(T x) const { return values[bits_of(x)]; }
  FLOATOMIC_FUNCTION double sum(double a, double b) const {
    if (a + b == 0 || !std::isfinite(a + b)) return a + b;
    const int exponent = ilogb(a + b);
    const int last_digit =
        (exponent > lowest_exponent ? exponent : lowest_exponent) - fraction_bits;
    const double rounded = ldexp(rint(ldexp(a + b, -last_digit)), last_digit);
    return fabs(rounded) > largest ? rounded * HUGE_VAL : rounded;
  }
};

struct tally {
  uint64_t calls, wrong, cell, operand;
};

// Prints one line, and gives whether every call left and returned the right value.
template <call Call, class Policy, bool NanWins = false, class Domain>
bool run(const std::string& name, Domain domain, int log_inputs) {
  using T = typename Domain::type;
  const buffer<T> cell_buffer(std::vector<T>(threads, T{0.0F}));
  const buffer<tally> tally_buffer{std::vector<tally>(threads)};
  T* const cells = cell_buffer.data();
  tally* const tallies = tally_buffer.data();
  const uint64_t inputs = uint64_t{1} << log_inputs;
  in_parallel(
      threads, threads, PARALLEL_LAMBDA(uint32_t thread, uint64_t) {
        tally own{};
        T* const cell = cells + thread;
        const auto check = [&](T start, T operand) {
          *cell = start;
          const T old = Call == call::add   ? fa::atomic_fetch_add(cell, operand, Policy{})
                        : Call == call::min ? fa::atomic_fetch_min(cell, operand, Policy{})
                                            : fa::atomic_fetch_max(cell, operand, Policy{});
          const auto a = domain.number(start), b = domain.number(operand);
          const auto expected = Call == call::add
                                    ? domain.sum(a, b)
                                    : oracle::extreme(Call == call::max, NanWins, a, b);
          ++own.calls;
          if (bits_of(old) == bits_of(start) && oracle::same(domain.number(*cell), expected))
            return;
          own = {own.calls, own.wrong + 1, bits_of(start), bits_of(operand)};
        };
        for (uint64_t i = thread; i < inputs; i += threads) {
          domain.for_pairs(log_inputs == 32 ? static_cast<uint32_t>(i) : scramble(i), check);
        }
        tallies[thread] = own;
      });

  tally total{};
  for (const tally& one : tally_buffer.read()) {
    const tally& example = one.wrong > 0 ? one : total;
    total = {total.calls + one.calls, total.wrong + one.wrong, example.cell, example.operand};
  }
  std::printf("%-36s %13" PRIu64 " calls, %" PRIu64 " wrong", name.c_str(), total.calls,
              total.wrong);
  if (total.wrong > 0) {
    std::printf(", such as cell %#" PRIx64 " with %#" PRIx64, total.cell, total.operand);
  }
  std::puts("");
  std::fflush(stdout);
  return total.wrong == 0 && total.calls >= inputs;
}

template <class Way, class Domain>
bool run_all_calls(const std::string& name, Domain domain, int log_inputs) {
  using ignoring = fa::policy<Way>;
  using propagating = fa::policy<Way, fa::propagate_nan>;
  bool right = run<call::min, ignoring>(name + " min", domain, log_inputs);
  right &= run<call::max, ignoring>(name + " max", domain, log_inputs);
  right &= run<call::min, propagating, true>(name + " min propagate_nan", domain, log_inputs);
  right &= run<call::max, propagating, true>(name + " max propagate_nan", domain, log_inputs);
  right &= run<call::add, fa::policy<Way, fa::keep_subnormals>>(name + " add", domain, log_inputs);
  return right;
}

template <class T, class... Ways>
bool run_native(const std::string& name, const char* const (&ways)[sizeof...(Ways)],
                int log_inputs) {
  using limits = std::numeric_limits<T>;
  const T tiny = limits::denorm_min(), normal = limits::min();
  const T lowest_nan = low_bytes<T>(bits_of(limits::infinity()) + 1);
  const T highest_nan = low_bytes<T>(bits_of(-T{0}) - 1);
  std::vector<T> values;
  // At normal * 2^(digits + 2), keep_subnormals changes its method.
  for (const T x : {T{0}, tiny, normal - tiny, normal, std::ldexp(normal, limits::digits + 2), T{1},
                    1 + limits::epsilon(), limits::max(), limits::infinity(), lowest_nan,
                    limits::quiet_NaN(), highest_nan}) {
    values.insert(values.end(), {x, -x});
  }
  const buffer<T> edges(values);
  const native<T> domain{edges.data(), static_cast<int>(values.size())};
  bool right = true;
  int way = 0;
  ((right &= run_all_calls<Ways>(name + " " + ways[way++], domain, log_inputs)), ...);
  return right;
}

template <class T>
bool run_halves(const std::string& name, format layout, int log_inputs) {
  std::vector<double> values(1 << 16);
  for (std::size_t bits = 0; bits < values.size(); ++bits) values[bits] = layout.decode(bits);
  const buffer<double> table(values);
  const tabulated<T> domain{table.data(), layout.fraction_bits,
                            std::ilogb(layout.smallest_normal()), layout.largest()};
  return run_all_calls<fa::backend::automatic>(name, domain, log_inputs);
}

}  // namespace sweep

int main(int argc, char** argv) try {
  using namespace sweep;
  using fa::backend::automatic, fa::backend::cas;
  skip_without_processor();
  const int log_inputs = argc > 1 ? std::clamp(std::atoi(argv[1]), 0, 32) : 32;
  const char* const third = std::is_same_v<third_way, fa::direct> ? "direct" : "cuda";
  bool right = run_halves<half_type>("half", binary16, log_inputs);
  right &= run_halves<bfloat_type>("bfloat16", bfloat16, log_inputs);
  right &=
      run_native<double, automatic, third_way>("double", {"auto", third}, std::min(log_inputs, 26));
  right &=
      run_native<float, automatic, third_way, cas>("float", {"auto", third, "cas"}, log_inputs);
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
