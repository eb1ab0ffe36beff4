// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Kokkos' value types under the shared test body, run by Kokkos' teams.

#include "kokkos/support.hpp"

#include "harness/describe.hpp"
#include "harness/perform.hpp"
#include "harness/types.hpp"

#include <algorithm>

namespace kokkos_test {

using harness::job;

template <class T>
void execute(job& work) {
  const std::size_t words = work.size / sizeof(job) + 1;
  const Kokkos::View<job*, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>> host(&work,
                                                                                            words);
  const Kokkos::View<job*> device("job", words);
  Kokkos::deep_copy(device, host);

  const int threads = std::min(work.threads, work.step_count);
  const int team_size = on_host ? (work.one_block ? std::min(threads, space().concurrency()) : 1)
                                : std::min(threads, 100);
  const int league_size = work.one_block ? 1 : std::min((threads + team_size - 1) / team_size, 64);
  using byte_count = decltype(Kokkos::PerTeam(0).value);  // An int before Kokkos 4.
  const std::size_t bytes = work.scratch_bytes();
  Kokkos::parallel_for(
      teams(league_size, team_size)
          .set_scratch_size(0, Kokkos::PerTeam(static_cast<byte_count>(bytes))),
      KOKKOS_LAMBDA(const team& member) {
        harness::run_block<T, fa::policy<>>(device(0), member.team_shmem().get_shmem(bytes),
                                            member.team_rank(), team_size, member.league_rank(),
                                            league_size, [&] { member.team_barrier(); });
      });
  Kokkos::deep_copy(host, device);
}

template <class T>
void enrol(const harness::type_facts& type) {
  harness::subject s = harness::describe<T>(type, "kokkos");
  s.on_gpu = !on_host;
  // A host team has 32 KB, which the edge cases of a wider type would overrun.
  if (!on_host || sizeof(T) <= 64) s.memories.push_back(harness::memory::scratch);
  s.execute = execute<T>;
  harness::subjects().push_back(s);
}

// Before GoogleTest makes its tests from the subjects.
const bool are_enrolled = [] {
  using namespace harness;
  enrol<float>({"float", binary32});
  enrol<types::pair>({"pair", binary32, 2});
  enrol<Kokkos::complex<float>>({"complex_float", binary32, 2});
  enrol<Kokkos::complex<double>>({"complex_double", binary64, 2});
  enrol<Kokkos::pair<float, float>>({"kokkos_pair", binary32, 2, meaning::lexical});
  enrol<Kokkos::Array<double, 9>>({"array_of_doubles", binary64, 9});
  enrol<Kokkos::ValLocScalar<double, int>>({"val_loc", binary64, 1, meaning::indexed, 4});
#if defined(KOKKOS_HALF_T_IS_FLOAT) && !KOKKOS_HALF_T_IS_FLOAT
  enrol<Kokkos::Experimental::half_t>({"half", binary16});
#endif
#if defined(KOKKOS_BHALF_T_IS_FLOAT) && !KOKKOS_BHALF_T_IS_FLOAT
  enrol<Kokkos::Experimental::bhalf_t>({"bfloat16", bfloat16});
#endif
  return true;
}();

}  // namespace kokkos_test
