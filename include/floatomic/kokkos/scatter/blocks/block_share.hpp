// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/blocks/block_copies.hpp>

// A target's share of a GPU block's scratch memory: copies, a cache, or nothing. All threads of the
// team call each function that takes the team, with barriers between them and the updates.
namespace floatomic::detail {

template <class Op, class DataType, class Policy>
struct block_share {
  using cells = lent_cells<Op, DataType, Policy>;
  using T = typename cells::T;
  using partial = partial_result<Op, T, Policy>;

  cell_array<DataType> target;
  typename cells::shape_type lent_shape;
  block_use use;
  route way;

  static block_share of(const cell_array<DataType>& target, const block_use& use, route otherwise) {
    if (otherwise == route::nowhere || use.method() == scatter_method::atomics)
      return {target, target.shape, {}, otherwise};
    return {target, use.copies > 0 ? detail::shape_in_block(target.shape, use) : target.shape, use,
            route::block};
  }

  template <class Team>
  KOKKOS_FUNCTION void begin(const Team& team, char* scratch) const {
    if (use.copies > 0) copies(scratch).fill(team, target);
    if (use.cache.entries > 0)
      cache(scratch).clear(team.team_rank(), team.team_size(), partial::blank());
  }

  KOKKOS_FORCEINLINE_FUNCTION cells lend(int thread, char* scratch, bool is_alone) const {
    T* const data = use.copies > 0 ? copies(scratch).first_cell_for(thread) : target.data;
    // A lone target uses scratch memory, or this kernel would not run. The choices spelled out here
    // are all that the compiler keeps code for.
    const route known_way = is_alone || way == route::block ? route::block
                            : way == route::shared          ? route::shared
                                                            : route::nowhere;
    return {{known_way, target.is_coarse, data, nullptr, nullptr, nullptr, cache(scratch)},
            lent_shape};
  }

  KOKKOS_FUNCTION bool is_stale(char* scratch) const {
    return use.cache.entries > 0 && cache(scratch).is_stale();
  }

  template <class Team>
  KOKKOS_FUNCTION void drain(const Team& team, char* scratch) const {
    if (use.cache.entries == 0) return;
    T* const data = target.data;
    const bool is_coarse = target.is_coarse;
    cache(scratch).drain(team.team_rank(), team.team_size(), lent_shape.strides[last],
                         partial::blank(), [data, is_coarse](std::int64_t offset, const T& total) {
                           partial::flush_from_block(data + offset, total, is_coarse);
                         });
  }

  template <class Team>
  KOKKOS_FUNCTION void forget_keys(const Team& team, char* scratch) const {
    if (use.cache.entries > 0) cache(scratch).forget_keys(team.team_rank(), team.team_size());
  }

  template <class Team>
  KOKKOS_FUNCTION void finish(const Team& team, char* scratch) const {
    if (use.copies > 0) copies(scratch).finish(team, target);
  }

 private:
  static constexpr int last = cells::shape_type::length - 1;

  KOKKOS_FUNCTION T* memory(char* scratch) const {
    return reinterpret_cast<T*>(scratch + use.first_byte);
  }
  KOKKOS_FUNCTION block_copies<Op, DataType, Policy> copies(char* scratch) const {
    return {memory(scratch), use.copies, use.padding};
  }
  KOKKOS_FUNCTION row_cache<T, typename cells::S> cache(char* scratch) const {
    return {memory(scratch), use.cache};
  }
};

template <class Lender>
auto share_of(const Lender& lender, const block_use& use) {
  if constexpr (Lender::cells::has_routes) {
    return lender.share_for(use);
  } else {
    return lender.share(use);
  }
}

}  // namespace floatomic::detail
