// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "harness/fast_math.hpp"

#include <floatomic/kokkos.hpp>

#include <gtest/gtest.h>

#include <cstring>
#include <limits>
#include <vector>

// nvcc refuses device lambdas in GoogleTest's private test bodies, so the kernels are in functions.
#define KERNEL_TEST(Suite, Name)          \
  void Suite##_##Name();                  \
  TEST(Suite, Name) { Suite##_##Name(); } \
  void Suite##_##Name()

#define SKIP_UNLESS_TEAMS_REDUCE()      \
  if (!kokkos_test::can_reduce_teams()) \
  GTEST_SKIP() << "Kokkos' own reductions over teams are wrong on this device"

namespace kokkos_test {

namespace fa = floatomic;
using space = Kokkos::DefaultExecutionSpace;
using host_space = Kokkos::DefaultHostExecutionSpace;
using teams = Kokkos::TeamPolicy<space>;
using team = teams::member_type;

constexpr bool on_host = Kokkos::SpaceAccessibility<space, Kokkos::HostSpace>::accessible;
constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

// On SYCL's CPU device, Kokkos 4.7 gives wrong results for any reduction over a TeamPolicy.
inline bool can_reduce_teams() {
#if defined(KOKKOS_ENABLE_SYCL)
  return !space().sycl_queue().get_device().is_cpu();
#else
  return true;
#endif
}

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
constexpr bool has_senders = true;
#else
constexpr bool has_senders = false;
#endif

template <class T>
Kokkos::View<T*> upload(const std::vector<T>& values) {
  const Kokkos::View<T*> view("values", values.size());
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < values.size(); ++i) host(i) = values[i];
  Kokkos::deep_copy(view, host);
  return view;
}

// In the order of memory.
template <class View>
auto download(const View& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return std::vector<typename View::non_const_value_type>(host.data(), host.data() + host.span());
}

template <class T>
testing::AssertionResult same_bits(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t i = 0; i < actual.size(); ++i) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the point
    if (std::memcmp(&actual[i], &expected[i], sizeof(T)) != 0) {
      return testing::AssertionFailure()
             << "element " << i << " is " << testing::PrintToString(actual[i]) << " instead of "
             << testing::PrintToString(expected[i]);
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace kokkos_test
