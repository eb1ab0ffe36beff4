// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/light_mutex.hpp>
#include <floatomic/detail/kokkos/space.hpp>
#include <floatomic/detail/scatter/tuning.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include <floatomic/detail/kokkos/stopwatch.hpp>
#endif

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

// Uninitialised memory from a bounded pool, as allocating on a GPU takes longer than many kernels.
//
// A block goes back while kernels may still be using it, so only the same instance, which runs its
// work in order, gets it again.
namespace floatomic::detail {

template <class Space>
class pooled_memory {
  using bytes_type = Kokkos::View<char*, typename Space::memory_space>;

 public:
  pooled_memory(const Space& space, std::size_t bytes) : own_{instance_of(space), {}} {
    {
      const locked lock(mutex);
      auto found = idle().end();
      for (auto one = idle().begin(); one != idle().end(); ++one) {
        if (one->instance != own_.instance || one->bytes.size() < bytes ||
            one->bytes.size() > 2 * bytes)
          continue;
        if (found == idle().end() || one->bytes.size() < found->bytes.size()) found = one;
      }
      is_new_ = found == idle().end();
      if (!is_new_) {
        own_ = *found;
        idle().erase(found);
        return;
      }
    }
    const std::size_t with_room = bytes + bytes / tuning::host::growth_share;
    try {
      allocate(space, with_room <= tuning::gpu::launch_memory ? with_room : bytes);
    } catch (const std::exception&) {
      free_idle();
      allocate(space, bytes);
    }
  }

  pooled_memory(const pooled_memory&) = delete;
  void operator=(const pooled_memory&) = delete;

  // The blocks that have been idle longest make room.
  ~pooled_memory() {
    const locked lock(mutex);
    if (own_.bytes.size() > tuning::gpu::launch_memory) return;
    idle().insert(idle().begin(), own_);
    std::size_t kept = 0, bytes = 0;
    while (kept < idle().size() && kept < tuning::gpu::pooled_blocks &&
           (bytes += idle()[kept].bytes.size()) <= tuning::gpu::launch_memory)
      ++kept;
    idle().resize(kept);
  }

  static void free_idle() {
    const locked lock(mutex);
    idle().clear();
  }

  char* data() const { return own_.bytes.data(); }
  bool is_new() const { return is_new_; }

 private:
  // Kokkos 3 gives all of a GPU's instances one number.
  using instance_key = std::pair<std::uint32_t, const void*>;

  struct block {
    instance_key instance;
    bytes_type bytes;
  };

  void allocate(const Space& space, std::size_t bytes) {
    const std::string label = "floatomic::scatter::pooled";
    own_.bytes = bytes_type(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, label), bytes);
  }

  static instance_key instance_of(const Space& space) {
    instance_key key{Kokkos::Profiling::Experimental::device_id(space), nullptr};
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
    if constexpr (!runs_on_host<Space>) {
      const auto stream = detail::stream_of(space);
      // The graph would go on using the memory. Only halves cannot do without.
      if (!gpu_events::is_running(stream)) {
        throw std::runtime_error(
            "floatomic: a graph cannot capture our launch of a ScatterView of halves without "
            "duplicates; give it ScatterDuplicated");
      }
      key.second = stream;
    }
#endif
    return key;
  }

  static std::vector<block>& idle() {
    // It has no destructor, as Kokkos may be finalised at exit.
    static std::vector<block>* const blocks = [] {
      Kokkos::push_finalize_hook(free_idle);
      return new std::vector<block>;
    }();
    return *blocks;
  }

  static inline light_mutex mutex;
  block own_;
  bool is_new_ = false;
};

// For cells that any instance may use, once it has waited for `space`. As with a View, giving them
// up waits for all instances.
template <class Space>
std::shared_ptr<char> lasting_memory(const Space& space, std::size_t bytes) {
  auto* const block = new pooled_memory<Space>(space, bytes);
  return {block->data(), [block](char* /*data*/) {
            Kokkos::fence();
            delete block;
          }};
}

}  // namespace floatomic::detail
