// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// One serial order must explain every interleaving of three mins, maxes, adds and stores.

#include "interleavings/explorer.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <sstream>
#include <vector>

namespace interleavings {
namespace {

namespace fa = floatomic;

template <class... Options>
float returning(verb what, float x) {
  float cell = 0;
  const fa::policy<Options...> policy;
  switch (what) {
    case verb::min: return fa::atomic_fetch_min(&cell, x, policy);
    case verb::max: return fa::atomic_fetch_max(&cell, x, policy);
    case verb::add: return fa::atomic_fetch_add(&cell, x, policy);
    default: return fa::atomic_exchange(&cell, x, policy);
  }
}

float discarding(verb what, float x) {
  float cell = 0;
  const fa::policy<stepped> policy;
  switch (what) {
    case verb::min: fa::atomic_min(&cell, x, policy); break;
    case verb::max: fa::atomic_max(&cell, x, policy); break;
    case verb::add: fa::atomic_add(&cell, x, policy); break;
    default: fa::atomic_store(&cell, x, policy);
  }
  return 0;
}

// perform, returns, nan_wins, may_only_read, may_read_stale
const style adaptive{returning<stepped>, true, false, true, false};
const style void_forms{discarding, false, false, true, true};
const style propagating{returning<stepped, fa::propagate_nan>, true, true, true, false};
const style cas_only{returning<stepped_cas>, true, false, true, false};
const style system_wide{returning<stepped, fa::system_scope>, true, false, true, false};
const style direct{returning<stepped, fa::direct>, true, false, false, false};
const style releasing{returning<stepped_cas, fa::release>, true, false, false, false};

// Both ends of both integer orders, and both zeros.
const float values[] = {-NAN, -1, -0.0F, 0.0F, 1, NAN};

std::vector<call> calls_in(const style& how) {
  std::vector<call> calls{{&how, verb::add, 1, 0}};
  for (const float x : values) {
    calls.insert(calls.end(), {{&how, verb::min, x, 0}, {&how, verb::max, x, 0}});
  }
  for (const float x : {-NAN, -1.0F, NAN}) calls.push_back({&how, verb::store, x, 0});
  return calls;
}

testing::AssertionResult failure_in(const scenario& bad) {
  const char* const names[] = {"min", "max", "add", "store"};
  std::ostringstream text;
  text << "from " << bad.start;
  for (const call& one : bad.calls) {
    text << "; thread " << one.thread << ' ' << names[static_cast<int>(one.what)] << ' '
         << one.operand;
  }
  return testing::AssertionFailure() << text.str();
}

// Three threads make a call each; or the first two calls come from one thread.
testing::AssertionResult always_serial(const style& first, const style& second,
                                       const style& third) {
  const std::vector<call> as = calls_in(first), bs = calls_in(second), cs = calls_in(third);
  const bool is_symmetric = &first == &second && &second == &third;
  explorer search;
  for (std::size_t n = 0; n < as.size() * bs.size() * cs.size(); ++n) {
    const std::size_t a = n % as.size(), b = n / as.size() % bs.size(),
                      c = n / as.size() / bs.size();
    for (const float start : values) {
      for (const std::size_t second_thread : {0U, 1U}) {
        if (second_thread == 1 && is_symmetric && (a > b || b > c)) continue;
        scenario next{start, {as[a], bs[b], cs[c]}};
        next.calls[1].thread = second_thread;
        next.calls[2].thread = 2;
        if (!search.keeps_promises(next)) return failure_in(next);
      }
    }
  }
  std::printf("%zu executions\n", search.executions);
  return testing::AssertionSuccess();
}

testing::AssertionResult always_serial(const style& how) { return always_serial(how, how, how); }

TEST(Interleavings, Adaptive) { EXPECT_TRUE(always_serial(adaptive)); }
TEST(Interleavings, VoidFormsLoseNoUpdate) { EXPECT_TRUE(always_serial(void_forms)); }
TEST(Interleavings, PropagatingNan) { EXPECT_TRUE(always_serial(propagating)); }
TEST(Interleavings, SystemScopeIsNeverStale) { EXPECT_TRUE(always_serial(system_wide)); }
TEST(Interleavings, DirectAlwaysWrites) { EXPECT_TRUE(always_serial(direct)); }
TEST(Interleavings, ReleaseAlwaysWrites) { EXPECT_TRUE(always_serial(releasing)); }
TEST(Interleavings, Mixed) { EXPECT_TRUE(always_serial(cas_only, propagating, direct)); }

// Looks for a NaN before the integer step instead of after it, which fails only in a race.
float checks_too_early(verb what, float x) {
  using S = detail::settings<>;
  if (what != verb::max || std::isnan(x)) return returning<stepped>(what, x);
  float cell = 0;
  if (std::isnan(fa::atomic_load(&cell, fa::policy<stepped>{}))) return returning<stepped>(what, x);
  return detail::integer_order_step<stepped_primitives, S, true>(&cell, x);
}

TEST(Controls, AreCaught) {
  EXPECT_FALSE(always_serial({checks_too_early, true, false, true, true}));
  EXPECT_FALSE(always_serial({void_forms.perform, false, false, true, /*may_read_stale=*/false}));
  EXPECT_FALSE(always_serial({adaptive.perform, true, false, /*may_only_read=*/false, true}));
}

}  // namespace
}  // namespace interleavings
