// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/storage/pooled_memory.hpp>
#include <floatomic/detail/scatter/storage/totals.hpp>

#include <cstddef>
#include <cstdint>

// Cells that stand in for an array during one kernel of our launch, and are then finished into it:
// the floats for a sum of halves, a row-major copy, or several copies for the blocks to take turns
// among.
namespace floatomic::detail {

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
  pooled_memory<Space> memory_;
};

}  // namespace floatomic::detail
