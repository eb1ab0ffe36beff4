// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/light_mutex.hpp>
#include <floatomic/detail/scatter/storage/totals.hpp>
#include <floatomic/detail/scatter/tuning.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include <floatomic/detail/kokkos/stopwatch.hpp>
#endif

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

// Cells that stand in for an array during one kernel of our launch, and are then finished into it:
// the floats for a sum of halves, a row-major copy, or several copies for the blocks to take turns
// among.
namespace floatomic::detail {

// Memory from a bounded pool. It goes back while kernels may still be using it, so only the same
// instance, which runs its work in order, gets it again.
template <class Space>
class launch_memory {
  using bytes_type = Kokkos::View<char*, typename Space::memory_space>;

 public:
  launch_memory(const Space& space, std::size_t bytes) : own_{instance_of(space), {}} {
    {
      const locked lock(mutex);
      auto found = idle().end();
      for (auto one = idle().begin(); one != idle().end(); ++one) {
        if (one->instance != own_.instance || one->bytes.size() < bytes) continue;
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
    own_.bytes = bytes_type(Kokkos::view_alloc(space, Kokkos::WithoutInitializing,
                                               std::string("floatomic::scatter::launch cells")),
                            with_room <= tuning::gpu::launch_memory ? with_room : bytes);
  }

  launch_memory(const launch_memory&) = delete;
  void operator=(const launch_memory&) = delete;

  // The blocks that have been idle longest make room.
  ~launch_memory() {
    const locked lock(mutex);
    idle().insert(idle().begin(), own_);
    std::size_t kept = 0, bytes = 0;
    while (kept < idle().size() &&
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

// The bytes of one copy, such that the next is aligned as the first is.
template <class Total, int Rank>
std::size_t launch_copy_bytes(const shape<Rank>& array) {
  constexpr std::size_t cells_in_unit = 64;
  const auto cells = static_cast<std::size_t>(array.size());
  return (cells + cells_in_unit - 1) / cells_in_unit * cells_in_unit * sizeof(Total);
}

template <class Space>
struct any_launch_cells {
  const void* stands_for = nullptr;

  virtual ~any_launch_cells() = default;
  virtual void clear(const Space& space) const = 0;
  virtual void finish(const Space& space) const = 0;
};

template <class Accumulator, int Rank, class Space>
class launch_cells : public any_launch_cells<Space> {
  using total = typename Accumulator::total;

 public:
  using array = cell_array<typename Accumulator::value_type, Rank>;

  launch_cells(const Space& space, const array& original, packing order, std::uint32_t copies)
      : original_(original),
        order_(order),
        copies_(copies),
        copy_bytes_(detail::launch_copy_bytes<total>(original.shape)),
        memory_(space, copies * copy_bytes_) {
    this->stands_for = original.data;
    if (runs_on_host<Space> || !memory_.is_new()) return;
    // This changes nothing. It loads the kernels, which would spoil the time of a trial.
    launch_cells::clear(space);
    launch_cells::finish(space);
  }

  const array& original() const { return original_; }

  // The first copy.
  destination<Accumulator, Rank> to() const {
    destination<Accumulator, Rank> first;
    first.cells = Accumulator::over(copy(0).data, original_.shape.size(),
                                    is_coarse_space<typename Space::memory_space>);
    first.shape = copy(0).shape;
    first.own_bytes = copies_ * copy_bytes_;
    return first;
  }

  void clear(const Space& space) const override {
    for (std::uint32_t i = 0; i < copies_; ++i)
      detail::fill_cells(space, copy(i), Accumulator::blank());
  }

  // In the order of the original, so that its atomics share requests.
  void finish(const Space& space) const override {
    for (std::uint32_t i = 0; i < copies_; ++i) {
      const stored_totals<Accumulator, Rank> totals{copy(i), skipping::blanks,
                                                    original_.shape.nearest_packing()};
      detail::finish(space, totals, original_);
    }
  }

 private:
  cell_array<total, Rank> copy(std::uint32_t which) const {
    return {reinterpret_cast<total*>(memory_.data() + which * copy_bytes_),
            original_.shape.packed(order_)};
  }

  array original_;
  packing order_;
  std::uint32_t copies_;
  std::size_t copy_bytes_;
  launch_memory<Space> memory_;
};

}  // namespace floatomic::detail
