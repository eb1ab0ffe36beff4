// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/threads.hpp>

#include <atomic>
#include <type_traits>
#include <utility>

// Tells when host copies may be merged into a View with plain stores.
//
// Problem. Another instance may be scattering into the same View, so a merge should be atomic. But
// that takes a third of a mesh kernel's time, and most programs have no other instance.
//
// Idea. Kokkos runs the kernels of one instance in turn. So the default host instance merges
// plainly until any other launches or merges. That one first waits for a plain merge to end, and
// from then on all merges are atomic.
namespace floatomic::detail {

enum instance_state { default_instance_only, merging_plainly, several_instances };
FLOATOMIC_ONE_FOR_ALL_LIBRARIES std::atomic<int> host_instances{default_instance_only};

template <class Space>
using instances_differ = decltype(std::declval<const Space&>() != std::declval<const Space&>());

inline void note_another_instance() {
  for (int state = host_instances; state != several_instances; state = host_instances) {
    if (state == default_instance_only)
      host_instances.compare_exchange_weak(state, several_instances);
  }
}

// Says whether it is the default instance, with threads of its own.
template <class Space>
bool note_instance([[maybe_unused]] const Space& space) {
  if constexpr (std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace> &&
                compiles<instances_differ, Space>) {
    if (!detail::is_in_parallel_region() && space == Space() && space.concurrency() > 1)
      return true;
  }
  if constexpr (runs_on_host<Space>) detail::note_another_instance();
  return false;
}

// Lives while one merge runs.
class merge_guard {
 public:
  template <class Space>
  __attribute__((noinline)) explicit merge_guard(const Space& space) {
    if (!detail::note_instance(space)) return;
    int state = default_instance_only;
    is_alone_ = host_instances.compare_exchange_strong(state, merging_plainly);
    if (!is_alone_) detail::note_another_instance();
  }
  merge_guard(const merge_guard&) = delete;
  void operator=(const merge_guard&) = delete;
  ~merge_guard() {
    if (is_alone_) host_instances = default_instance_only;
  }

  bool is_alone() const { return is_alone_; }

 private:
  bool is_alone_ = false;
};

}  // namespace floatomic::detail
