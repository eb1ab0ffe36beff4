// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// A particle-in-cell simulation of the two-stream instability. Start with plasma.hpp.

#include "two_stream/picture.hpp"
#include "two_stream/plasma.hpp"

#include <charconv>
#include <cstdio>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace two_stream {

const char* const usage =
    "usage: two_stream [--per-cell N] [--reproducible] [--picture OUT.svg]\n"
    "  --per-cell N       particles of each beam in each of the 256 cells: 1 to 1000000, or else "
    "16\n"
    "  --reproducible     the same bits in every run, on any number of threads\n"
    "  --picture OUT.svg  draw phase space at the end\n";

struct options {
  int per_cell = 16;
  bool reproducible = false, help = false;
  std::optional<std::string> picture;
};

options parse_options(const std::vector<std::string>& words) {
  options given;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const auto value = [&] {
      ++i;
      if (i == words.size() || words[i].rfind("--", 0) == 0)
        throw std::invalid_argument(word + " needs a value");
      return words[i];
    };
    if (word == "--per-cell") {
      const std::string text = value();
      const char* const end = text.data() + text.size();
      given.per_cell = 0;
      if (std::from_chars(text.data(), end, given.per_cell).ptr != end || given.per_cell < 1 ||
          given.per_cell > 1000000)
        throw std::invalid_argument("--per-cell needs a number from 1 to 1000000, not " + text);
    } else if (word == "--picture") {
      given.picture = value();
    } else if (word == "--reproducible") {
      given.reproducible = true;
    } else if (word == "--help" || word == "-h") {
      given.help = true;
    } else if (word.rfind("--kokkos-", 0) != 0) {
      throw std::invalid_argument("unknown option " + word);
    }
  }
  return given;
}

// Whether the wave grew as theory says.
template <class Op>
bool simulate(const options& given) {
  // Between the first two, the growing wave has outrun the others and is still small.
  constexpr int growth_begins = 300, growth_ends = 600, steps = 900;
  plasma<Op> beams(static_cast<std::size_t>(given.per_cell) * 2 * cells);
  std::vector<double> field_energy(steps + 1);
  std::puts("time  field energy             kinetic energy       momentum");
  Kokkos::Timer since_last_line;
  for (int step = 1; step <= steps; ++step) {
    const diagnostics now = beams.step();
    field_energy[static_cast<std::size_t>(step)] = now.field_energy;
    if (step % 100 == 0) {
      std::printf("%4g  %-23.17g  %-19.17g  %.1e\n", step * time_step, now.field_energy,
                  now.kinetic_energy, now.momentum);
      std::fflush(stdout);
      since_last_line.reset();
    } else if (since_last_line.seconds() > 2) {
      std::fprintf(stderr, "step %d of %d\n", step, steps);
      since_last_line.reset();
    }
  }
  if (given.picture) write_picture(*given.picture, beams.position, beams.velocity);

  // Energy is the square of the amplitude, and so grows at twice its rate.
  const double rate = std::log(field_energy[growth_ends] / field_energy[growth_begins]) /
                      (2 * time_step * (growth_ends - growth_begins));
  const bool agrees = std::abs(rate / growth_rate_in_theory - 1) < 0.02;
  std::printf("growth rate %.4f, theory %.4f: %s 2%%\n", rate, growth_rate_in_theory,
              agrees ? "within" : "NOT within");
  return agrees;
}

}  // namespace two_stream

int main(int argc, char** argv) try {
  const two_stream::options given = two_stream::parse_options({argv + 1, argv + argc});
  if (given.help) return std::fputs(two_stream::usage, stdout) < 0 ? 1 : 0;
  // Find out before a long run, and leave an earlier picture as it is until the end.
  if (given.picture) two_stream::open_picture(*given.picture, std::ios::app);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const bool agrees = given.reproducible
                          ? two_stream::simulate<floatomic::ScatterReproducible>(given)
                          : two_stream::simulate<Kokkos::Experimental::ScatterSum>(given);
  return agrees ? 0 : 1;
} catch (const std::invalid_argument& error) {
  std::fprintf(stderr, "two_stream: %s\n%s", error.what(), two_stream::usage);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "two_stream: %s\n", error.what());
  return 1;
}
