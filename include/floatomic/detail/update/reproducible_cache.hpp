// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/reproducible_cells.hpp>
#include <floatomic/detail/update/row_cache.hpp>

#include <cstdint>

// Puts a GPU block's cache (row_cache.hpp) in front of reproducible cells.
//
// The cache holds limbs, and its keys are the cells' indices. A limb there stands for the cell's
// own: whoever makes it wrap passes the carry to the cell, as an add to the cell would. So it does
// not matter how long an entry stays, or whether a row finds one.
namespace floatomic::detail {

template <class Real, class S>
using limb_cache = row_cache<typename reproducible_cell<Real>::limbs, S>;

// Does for limbs what scratch_row does for floats.
template <class Real, class S, int Count>
struct cached_limbs {
  using cell = reproducible_cell<Real>;
  using limbs = typename cell::limbs;
  static constexpr int words = Count * cell::limb_count;

  reproducible_cells<Real, S> cells;
  std::int64_t index;
  pack<word64, words> amounts;

  // A row that is bound for the array is folded on its way there.
  template <class Lanes>
  FLOATOMIC_FUNCTION bool fold(meeting<Lanes> met, const limbs* first, std::int64_t /*stride*/,
                               bool is_bound_for_array) {
    group_links links{met.nobody(), met.id};
    const cell_key key = detail::key_of(first);
    if (!is_bound_for_array && detail::repeat_often(met, key.low))
      detail::gather<sum_of_words<words>, true, false>(met, key, amounts, links);
    return links.leader == met.id;
  }

  FLOATOMIC_FUNCTION void update_array(limbs* /*first*/, std::int64_t /*stride*/) const {
    cells.add_limbs(index, amounts);
  }

  FLOATOMIC_FUNCTION void update(limbs* first, int stride) const {
    using in_block = typename S::template with<block_scope, direct>;
    FLOATOMIC_UNROLL
    for (int i = 0; i < words; ++i) {
      const int column = i / cell::limb_count, limb = i % cell::limb_count;
      word64* const word = active_primitives<S>::in_scratch(first[column * stride].at + limb);
      const word64 old = detail::update<add_op, true, in_block>(word, amounts.at[i]);
      cells.pass_on(cell::first_limb + limb, index + column,
                    detail::signed_carry(old, amounts.at[i]));
    }
  }
};

// Not inlined, as a kernel may have dozens of calls.
template <class Real, class S, int Count>
__attribute__((noinline)) FLOATOMIC_FUNCTION void add_through_cache(
    reproducible_cells<Real, S> cells, limb_cache<Real, S> cache, std::int64_t index,
    pack<Real, Count> values) {
  using limbs = typename reproducible_cell<Real>::limbs;
  cache.update(reinterpret_cast<limbs*>(cells.words), static_cast<std::uint32_t>(index), 1,
               cached_limbs<Real, S, Count>{cells, index, cells.limbs_of(index, values)});
}

}  // namespace floatomic::detail
