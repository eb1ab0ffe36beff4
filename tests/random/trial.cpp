// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "random/trial.hpp"

#include <gtest/gtest.h>

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <random>
#include <sstream>

namespace random_kernels {
namespace {

constexpr bool on_host =
    Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>::accessible;

std::string last_words;

// A signal, as a thread of its own would change which methods the library may take.
extern "C" void report_end(int /*signal*/) {
  const bool is_written = write(STDERR_FILENO, last_words.data(), last_words.size()) > 0;
  std::_Exit(is_written ? 1 : 2);
}

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

}  // namespace

trial::trial(std::uint64_t seed, int fixed_columns) {
  std::mt19937_64 random(seed);
  const auto below = [&](int limit) {
    return static_cast<int>(random() % static_cast<unsigned>(limit));
  };
  const auto up_to_bits = [&](int bits) { return 1 + below(2 << below(bits)); };

  first_extent = 1 + below(9);
  // With 2^18 points, the sums of floats are still exact.
  work = {
      random(),
      below(4) == 0 && !on_host ? (1 << 18) - below(1 << 17) : up_to_bits(on_host ? 13 : 17) - 1,
      first_extent * up_to_bits(on_host ? 10 : 13),
      fixed_columns > 0 ? fixed_columns : 1 + below(6),
      static_cast<pattern>(below(static_cast<int>(pattern::count))),
      static_cast<statement>(below(static_cast<int>(statement::count)))};
  work.points %= static_cast<int>(setting("FLOATOMIC_TEST_POINTS", 1 << 18)) + 1;
  for (int& gap : gaps) gap = below(2) * below(3);
  is_last_fastest = below(2) == 0;
  policy = static_cast<policy_kind>(std::min(below(4), 2));
  inner = 1 + below(40);
  outer = 1 + below(30);
  vector_length = on_host ? 1 : 1 << below(6);
  const int threads = Kokkos::DefaultExecutionSpace().concurrency();
  team_size = 1 + below(on_host ? std::min(threads, 2) : 128 / vector_length);
  steps = 1 + below(on_host ? 4 : 6);
  choice = static_cast<unsigned>(random());
}

std::string trial::text() const {
  std::ostringstream out;
  out << work.points << " points into " << work.rows << " x " << work.columns << ", pattern "
      << static_cast<int>(work.rows_hit) << ", statement " << static_cast<int>(work.does)
      << ", policy " << static_cast<int>(policy) << ", teams of " << team_size << " x "
      << vector_length << ", " << steps << " steps";
  return out.str();
}

void litter_scratch_memory() {
  if (on_host) return;
  using teams = Kokkos::TeamPolicy<>;
  constexpr int words = 4096;
  constexpr std::size_t bytes = words * sizeof(std::int64_t);
  Kokkos::parallel_for(
      teams(4096, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(bytes)),
      KOKKOS_LAMBDA(const teams::member_type& team) {
        auto* const scratch =
            static_cast<volatile std::int64_t*>(team.team_shmem().get_shmem(bytes));
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, words),
                             [&](int i) { scratch[i] = INT64_MAX; });
      });
}

void for_each_trial(int fixed_columns, const std::function<void(const trial&)>& run) {
  const std::uint64_t first = setting("FLOATOMIC_TEST_SEED", 0);
  const std::uint64_t count = setting("FLOATOMIC_TEST_CASES", on_host ? 250 : 600);
  std::signal(SIGALRM, report_end);
  std::signal(SIGABRT, report_end);
  for (std::uint64_t seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    const trial drawn(seed, fixed_columns);
    const std::string description = "seed " + std::to_string(seed) + ": " + drawn.text();
    SCOPED_TRACE(description);
    last_words = "A kernel hangs or aborts, at " + description + "\n";
    alarm(60);
    run(drawn);
    alarm(0);
  }
}

}  // namespace random_kernels
