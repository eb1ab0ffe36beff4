// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/lent_cells.hpp>

#include <cstddef>

// The method of GPU blocks: each gathers its updates in copies in its scratch memory.
//
// Atomics on a small target queue up in the L2 cache, while each block's scratch memory has
// atomics of its own. So a block fills some copies there, runs a long stretch of the kernel into
// them, merges them, and makes one atomic update of the target for each cell that is not blank.
//
// Invariant: barriers separate filling, updating and merging, so only the updates need atomics.
// Cost: each block visits every cell, so it loses unless the calls outnumber blocks times cells.
// Nothing is allocated.
namespace floatomic::detail {

template <class Op, class DataType, class Policy>
class block_copies {
  using T = typename cell_array<DataType>::value_type;
  using partial = partial_result<Op, T, Policy>;

 public:
  static constexpr std::size_t alignment = alignof(T) > 16 ? alignof(T) : 16;

  // Begins: all threads of the team make one, and then wait at a barrier. `count` is a power of 2.
  template <class Team>
  KOKKOS_FUNCTION block_copies(const Team& team, const cell_array<DataType>& target, int count)
      : target_(target), cells_(static_cast<int>(target.shape.size())), count_(count) {
    if (count_ == 0) return;
    const std::size_t bytes = static_cast<std::size_t>(cells_ * count_) * sizeof(T);
    all_ = static_cast<T*>(team.team_shmem().get_shmem_aligned(bytes, +alignment));
    for (int i = team.team_rank(); i < cells_ * count_; i += team.team_size())
      all_[i] = partial::blank();
  }

  // The copies of a cell lie side by side, so that the lanes of a warp use different banks.
  KOKKOS_FUNCTION lent_cells<Op, DataType, Policy> lend(int thread) const {
    return lent_cells<Op, DataType, Policy>::in(
        {all_ + (thread & (count_ - 1)), target_.shape.packed(packing::row_major, count_)},
        route::block);
  }

  // All threads of the team call this, after a barrier.
  template <class Team>
  KOKKOS_FUNCTION void finish(const Team& team) const {
    if (count_ == 0) return;
    const int thread = team.team_rank(), threads = team.team_size();
    for (int half = count_ / 2; half > 0; half /= 2) {
      for (int i = thread; i < cells_ * half; i += threads) {
        T* const kept = all_ + i / half * count_ + i % half;
        partial::merge(*kept, kept[half]);
      }
      team.team_barrier();
    }
    const cell_positions<cell_array<DataType>::rank> positions(target_.shape, packing::row_major);
    for (int cell = thread; cell < cells_; cell += threads) {
      partial::template flush<typename partial::everybody>(target_.data + positions.offset_of(cell),
                                                           all_[cell * count_]);
    }
  }

 private:
  cell_array<DataType> target_;
  T* all_ = nullptr;
  int cells_, count_;
};

}  // namespace floatomic::detail
