// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/one_word.hpp>
#include <floatomic/detail/atomic/update/vector_add.hpp>
#include <floatomic/detail/warp/fold.hpp>
#include <floatomic/detail/warp/transpose.hpp>

// The short way for the commonest update on a GPU: a native float add in global memory.
//
// It folds lanes as lane_fold does (warp/fold.hpp), but a full warp makes no guess: an add always
// writes, and memory takes longer for that than the lanes do to look for their groups. Every lane
// that calls these must have its cells in global memory.
namespace floatomic::detail {

template <class Call, class Number>
FLOATOMIC_FUNCTION Number add_in_global(Number* cell, Number value) {
  using lanes = typename Call::primitives::lanes;
  using scanned = form_for<Call, Number>;
  return detail::meet<lanes>([&](meeting<lanes> met) {
    group_links links{met.nobody(), met.id};
    // Leaving early keeps a double's kernel to 32 registers, the most at which a GPU runs full.
    if (!detail::gather<scanned, true, Call::returns>(met, detail::key_of(cell), value, links))
      return commit_in_global<Call>{}(cell, value);
    const Number found = links.leader == met.id ? commit_in_global<Call>{}(cell, value) : value;
    return detail::hand_out_old_values<scanned, Call::returns>(met, links, value, found);
  });
}

// The same for a struct's members, as a row of cells.
template <class Call, class Member, int Count>
FLOATOMIC_FUNCTION pack<Member, Count> add_row_in_global(Member* first,
                                                         pack<Member, Count> values) {
  using row = pack<Member, Count>;
  using lanes = typename Call::primitives::lanes;
  using scanned = form_for<Call, row>;
  constexpr bool has_vectors = plan_of<Call, row>().in_global == writing::vector_add;
  constexpr bool transposes = !has_vectors && !Call::returns;
  const cell_key key = detail::key_of(first);
  return detail::meet<lanes>([&](meeting<lanes> met) {
    group_links links{met.nobody(), met.id};
    // A transposed row is one request, so lanes that have parted fold it as seldom as a single
    // cell.
    const bool has_groups = (!transposes || met.is_full() || detail::repeat_often(met, key.low)) &&
                            detail::gather<scanned, true, Call::returns>(met, key, values, links);
    const bool leads = links.leader == met.id;
    if constexpr (transposes) {
      // Memory serves these sooner than the lanes could share them out.
      constexpr int few_rows = 6;
      if (lanes::count(met.voters(leads)) > few_rows) {
        detail::transpose_and_add(met, leads ? first : nullptr, values, commit_in_global<Call>{});
        return values;
      }
    }
    row found = values;
    if constexpr (has_vectors) {
      if (leads) detail::add_in_vectors<Call>(Call::primitives::in_global(first), found);
    } else if (leads) {
      for (int i = 0; i < Count; ++i)
        found.at[i] = commit_in_global<Call>{}(first + i, found.at[i]);
    }
    return has_groups
               ? detail::hand_out_old_values<scanned, Call::returns>(met, links, values, found)
               : found;
  });
}

}  // namespace floatomic::detail
