// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Usage: load_test checks|controls [NAME...]
// A check must hold. Its control makes the same calls with too weak a policy, and must not.

#include "load/branches.hpp"
#include "load/checks.hpp"

#include <chrono>
#include <set>
#include <string>

namespace load {
namespace {

using check_function = bool (*)();

struct experiment {
  const char* name;
  check_function check, control;
};

#if defined(__CUDA_ARCH_LIST__)
constexpr bool has_16_byte_cas = std::min({__CUDA_ARCH_LIST__}) >= 900;
#else
constexpr bool has_16_byte_cas = !on_gpu;
#endif

template <class... Options>
constexpr check_function wide_pairs_check() {
  if constexpr (has_16_byte_cas) {
    return pairs_are_never_torn<wide_pair, Options...>;
  } else {
    return nullptr;
  }
}

constexpr uint64_t soak_updates = on_gpu ? 100'000'000'000 : calls;

const experiment experiments[] = {
    {"tickets", tickets_are_unique<>, tickets_are_unique<fa::thread_scope>},
    {"maxima", maxima_form_a_chain<>, maxima_form_a_chain<fa::thread_scope>},
    {"scattered", scattered_maxima_form_chains<>, scattered_maxima_form_chains<fa::thread_scope>},
    {"pairs", pairs_are_never_torn<pair>, pairs_are_never_torn<pair, fa::per_member>},
    {"wide_pairs", wide_pairs_check<>(), wide_pairs_check<fa::per_member>()},
    {"messages", messages_arrive<fa::release, fa::acquire>,
     messages_arrive<fa::direct, fa::direct>},
    {"divergence", divergent_loops_lose_nothing<>, divergent_loops_lose_nothing<fa::thread_scope>},
    {"pair_arms", both_arms_add<wide_pair>, both_arms_add<wide_pair, fa::thread_scope>},
    {"triple_arms", both_arms_add<wide_triple>, both_arms_add<wide_triple, fa::thread_scope>},
    {"unlike_arms", unlike_arms_stay_apart<>, unlike_arms_stay_apart<fa::thread_scope>},
    {"soak", soak_loses_nothing<soak_updates>, soak_loses_nothing<calls, fa::thread_scope>}};

std::string verdict_on(const experiment& one, bool as_control) {
  if (one.check == nullptr) return "skipped: no 16-byte CAS";
  if (!as_control) return one.check() ? "holds" : "FAILED";
  if (!on_gpu && one.name == std::string("messages")) {
    return one.control() ? "skipped: this CPU keeps the order; ThreadSanitizer judges it"
                         : "caught";
  }
  if (!on_gpu && std::thread::hardware_concurrency() < 2) return "skipped: a race needs two cores";
  // A race needs luck, so a control has many tries.
  using clock = std::chrono::steady_clock;
  for (const auto deadline = clock::now() + std::chrono::minutes(1); clock::now() < deadline;) {
    if (!one.control()) return "caught";
  }
  return "FAILED";
}

}  // namespace
}  // namespace load

int main(int argc, char** argv) try {
  harness::skip_without_processor();
  const bool controls = argc > 1 && argv[1] == std::string("controls");
  std::set<std::string> unknown(argv + std::min(argc, 2), argv + argc);
  bool right = true;
  for (const load::experiment& one : load::experiments) {
    if (argc > 2 && unknown.erase(one.name) == 0) continue;
    const std::string verdict = load::verdict_on(one, controls);
    std::printf("%-12s %s\n", one.name, verdict.c_str());
    std::fflush(stdout);
    right &= verdict != "FAILED";
  }
  for (const std::string& name : unknown) std::printf("%-12s is unknown\n", name.c_str());
  return right && unknown.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
