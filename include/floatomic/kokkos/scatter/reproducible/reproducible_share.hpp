// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/cost_model.hpp>
#include <floatomic/kokkos/scatter/reproducible/reproducible_array.hpp>

#include <cstdint>

// A reproducible target's share of a GPU block's scratch memory: a cache, or nothing. It has the
// functions of block_share.
namespace floatomic::detail {

template <class DataType, class Policy>
struct reproducible_share {
  using cells = reproducible_array<DataType, Policy>;
  using limbs = typename cells::limbs;

  cells all;
  block_use use;

  KOKKOS_FORCEINLINE_FUNCTION typename cells::loan lend(int /*thread*/, char* scratch,
                                                        bool /*is_alone*/) const {
    typename cells::destination to = all.to;
    to.cache = cache(scratch);
    return {to, all.layout};
  }

  template <class Team>
  KOKKOS_FUNCTION void begin(const Team& team, char* scratch) const {
    if (has_cache()) cache(scratch).clear(team.team_rank(), team.team_size(), limbs{});
  }

  KOKKOS_FUNCTION bool is_stale(char* scratch) const {
    return has_cache() && cache(scratch).is_stale();
  }

  template <class Team>
  KOKKOS_FUNCTION void drain(const Team& team, char* scratch) const {
    if (!has_cache()) return;
    const auto flush = [sums = all.to.copy.sums](std::int64_t index, const limbs& total) {
      sums.add_totals(index, total);
    };
    cache(scratch).drain(team.team_rank(), team.team_size(), 1, limbs{}, flush);
  }

  template <class Team>
  KOKKOS_FUNCTION void forget_keys(const Team& team, char* scratch) const {
    if (has_cache()) cache(scratch).forget_keys(team.team_rank(), team.team_size());
  }

  template <class Team>
  KOKKOS_FUNCTION void finish(const Team& /*team*/, char* /*scratch*/) const {}

 private:
  KOKKOS_FUNCTION bool has_cache() const { return use.cache.entries > 0; }
  KOKKOS_FUNCTION typename cells::cache_type cache(char* scratch) const {
    return {reinterpret_cast<limbs*>(scratch + use.first_byte), use.cache};
  }
};

template <class DataType, class Policy>
struct reproducible_lender {
  using cells = reproducible_array<DataType, Policy>;
  using accessor = scatter_accessor<add_op, cells>;
  static constexpr bool may_need_first_pass = true;

  cells all;

  // To the thread that will use them.
  KOKKOS_FUNCTION cells lend() const {
    cells lent = all;
#if defined(FLOATOMIC_PASS_HOST)
    if (all.to.copy.pages != nullptr) lent.to.table = all.to.copy.pages->table();
#endif
    return lent;
  }

  // A first pass has no use for a cache.
  reproducible_share<DataType, Policy> share(const block_use& use) const {
    return {all, all.to.copy.which == pass::last ? use : block_use{}};
  }
};

}  // namespace floatomic::detail
