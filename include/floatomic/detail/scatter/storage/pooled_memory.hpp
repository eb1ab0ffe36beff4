// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/space.hpp>
#include <floatomic/detail/scatter/storage/pool.hpp>
#include <floatomic/detail/scatter/tuning.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include <floatomic/detail/kokkos/stopwatch.hpp>
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

// Uninitialised memory of any space, from a pool (pool.hpp).
//
// A block goes back while kernels may still be using it, so only the same instance, which runs its
// work in order, gets it again.
namespace floatomic::detail {

template <class Space>
class pooled_memory {
  using bytes_type = Kokkos::View<char*, typename Space::memory_space>;

  struct block {
    // Kokkos 3 gives all of a GPU's instances one number.
    std::uint32_t instance;
    const void* stream;
    bytes_type bytes;
    const void* contents = nullptr;
  };

 public:
  static inline pool<block, tuning::gpu::pooled_blocks, tuning::gpu::pool_patience> idle;

  pooled_memory(const Space& space, std::size_t bytes) : most_kept_(most_kept_on(space)) {
    const std::uint32_t instance = Kokkos::Profiling::Experimental::device_id(space);
    const void* const stream = running_stream(space);
    own_ = idle.take([&](const block& one) {
      return one.instance == instance && one.stream == stream && bytes <= one.bytes.size() &&
             one.bytes.size() <= 2 * bytes;
    });
    if (own_ != nullptr) {
      found_contents_ = std::exchange(own_->contents, nullptr);
      return;
    }
    own_ = idle.as_reserve_for([&](bool is_last_try) {
      const std::size_t with_room = bytes + bytes / tuning::growth_share;
      const auto properties = Kokkos::view_alloc(space, Kokkos::WithoutInitializing,
                                                 std::string("floatomic::scatter::pooled"));
      const bool has_room = !is_last_try && with_room <= most_kept_;
      return new block{instance, stream, bytes_type(properties, has_room ? with_room : bytes)};
    });
  }

  pooled_memory(const pooled_memory&) = delete;
  void operator=(const pooled_memory&) = delete;
  ~pooled_memory() { idle.keep(own_, own_->bytes.size(), most_kept_); }

  char* data() const { return own_->bytes.data(); }
  std::size_t size() const { return own_->bytes.size(); }

  // Any address that stands for what the whole block holds, as its last owner left it, or null.
  const void* contents() const { return found_contents_; }
  void leave_with(const void* contents) const { own_->contents = contents; }

 private:
  static std::size_t most_kept_on([[maybe_unused]] const Space& space) {
    std::size_t all = 0;
#if defined(KOKKOS_ENABLE_CUDA)
    if constexpr (!runs_on_host<Space>) all = space.cuda_device_prop().totalGlobalMem;
#elif defined(KOKKOS_ENABLE_HIP)
    if constexpr (!runs_on_host<Space>) all = space.hip_device_prop().totalGlobalMem;
#endif
    return std::max(tuning::gpu::launch_memory, all / tuning::gpu::pooled_share);
  }

  static const void* running_stream([[maybe_unused]] const Space& space) {
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
    if constexpr (!runs_on_host<Space>) {
      const auto stream = detail::stream_of(space);
      if (gpu_events::is_running(stream)) return stream;
      // The graph would go on using the memory.
      throw std::runtime_error(
          "floatomic: a scatter cannot get memory while a graph is captured; make the ScatterView "
          "before that, and if it sums halves give it ScatterDuplicated");
    }
#endif
    return nullptr;
  }

  std::size_t most_kept_;
  block* own_;
  const void* found_contents_ = nullptr;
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
