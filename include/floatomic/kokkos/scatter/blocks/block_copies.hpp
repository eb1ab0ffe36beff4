// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/cost_model.hpp>
#include <floatomic/kokkos/scatter/lent_cells.hpp>

// A method of GPU blocks: each gathers its updates in copies in its scratch memory.
//
// Atomics on a small target queue up in the L2 cache, while each block's scratch memory has
// atomics of its own. So a block fills some copies there, runs a long stretch of the kernel into
// them, merges them, and makes one atomic update of the target for each cell that is not blank.
//
// Invariant: barriers separate filling, updating and merging, so only the updates need atomics.
// Cost: each block visits every cell, so it loses unless the calls outnumber blocks times cells.
// Nothing is allocated.
namespace floatomic::detail {

// The copies of a cell lie side by side, so that the lanes of a warp use different banks. For the
// same reason a row may be padded to an odd length.
template <int Rank>
shape<Rank> shape_in_block(const shape<Rank>& target, const block_use& use) {
  constexpr int last = shape<Rank>::length - 1;
  shape<Rank> padded = target;
  padded.extents[last] += use.padding;
  padded = padded.packed(packing::row_major, use.copies);
  padded.extents[last] = target.extents[last];
  return padded;
}

// All threads of the team call each of these.
template <class Op, class DataType, class Policy>
struct block_copies {
  using T = typename cell_array<DataType>::value_type;
  using partial = partial_result<Op, T, Policy>;

  T* all;
  int count, padding;

  template <class Team>
  KOKKOS_FUNCTION void fill(const Team& team, const cell_array<DataType>& target) const {
    for (int i = team.team_rank(); i < slots_of(target) * count; i += team.team_size())
      all[i] = partial::blank();
  }

  KOKKOS_FUNCTION T* first_cell_for(int thread) const { return all + (thread & (count - 1)); }

  template <class Team>
  KOKKOS_FUNCTION void finish(const Team& team, const cell_array<DataType>& target) const {
    const int thread = team.team_rank(), threads = team.team_size();
    for (int half = count / 2; half > 0; half /= 2) {
      for (int i = thread; i < slots_of(target) * half; i += threads) {
        T* const kept = all + i / half * count + i % half;
        partial::merge(*kept, kept[half]);
      }
      team.team_barrier();
    }
    const cell_positions<cell_array<DataType>::rank> positions(target.shape, packing::row_major);
    for (int cell = thread; cell < target.shape.size(); cell += threads) {
      partial::flush_from_block(target.data + positions.offset_of(cell),
                                all[slot_of(target, cell) * count], target.is_coarse);
    }
  }

 private:
  KOKKOS_FUNCTION int slot_of(const cell_array<DataType>& target, int cell) const {
    const auto columns = static_cast<int>(target.shape.extents[decltype(target.shape)::length - 1]);
    return padding == 0 ? cell : cell + cell / columns;
  }

  KOKKOS_FUNCTION int slots_of(const cell_array<DataType>& target) const {
    return slot_of(target, static_cast<int>(target.shape.size()));
  }
};

}  // namespace floatomic::detail
