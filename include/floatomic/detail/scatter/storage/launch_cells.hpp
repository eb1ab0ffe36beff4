// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/storage/pooled_memory.hpp>
#include <floatomic/detail/scatter/storage/totals.hpp>

#include <cstddef>
#include <cstdint>

// Cells that stand in for an array during one kernel of our launch, and are then finished into it:
// the floats for a sum of halves, a row-major copy, or several copies for the blocks to take turns
// among. Finishing leaves them blank, so the next kernel need not clear them.
namespace floatomic::detail {

// The bytes of one copy, such that the next is aligned as the first is.
template <class Total, int Rank>
std::size_t launch_copy_bytes(const shape<Rank>& array) {
  constexpr std::size_t cells_in_unit = 64;
  const auto cells = static_cast<std::size_t>(array.size());
  return (cells + cells_in_unit - 1) / cells_in_unit * cells_in_unit * sizeof(Total);
}

template <class Accumulator>
struct finish_and_blank {
  static inline char blanks;  // Stands for a block that is full of them.

  finish_total<Accumulator> finish;
  typename Accumulator::total* totals;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    const auto total = totals[position];
    if (Accumulator::is_blank(total)) return;
    totals[position] = Accumulator::blank();
    finish(position, total);
  }
};

template <class Space>
struct any_launch_cells {
  const void* stands_for = nullptr;

  virtual ~any_launch_cells() = default;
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
    if (memory_.contents() == &kernel::blanks) return;
    cell_array<total, 1> all{copy(0).data, {}};
    all.shape.extents[0] = static_cast<std::int64_t>(memory_.size() / sizeof(total));
    detail::fill_cells(space, all, Accumulator::blank());
    // This changes nothing. It loads the kernel, which would spoil the time of a trial.
    if (!runs_on_host<Space>) finish_copy(space, 0);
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

  void finish(const Space& space) const override {
    for (std::uint32_t i = 0; i < copies_; ++i) finish_copy(space, i);
    memory_.leave_with(&kernel::blanks);
  }

 private:
  using kernel = finish_and_blank<Accumulator>;

  // In the order of the copy, as most of its cells may be blank, and are then only read.
  void finish_copy(const Space& space, std::uint32_t which) const {
    const merge_guard guard(space);
    const cell_positions positions(copy(which).shape, order_, original_.shape);
    detail::for_each_position(
        space, "floatomic::scatter::contribute", original_.shape.size(),
        kernel{{original_.data, positions, nullptr, guard.is_alone()}, copy(which).data});
  }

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
