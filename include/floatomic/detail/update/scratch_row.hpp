// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/rows.hpp>

#include <cstdint>
#include <type_traits>

// Updates a row (rows.hpp) of partial results in a block's scratch memory. Nobody reads those
// before a barrier, so a lane need not wait for the update that another makes for it. Lanes that
// meet on a cell there take turns, which is quick if they are few, so only a crowd is folded.
namespace floatomic::detail {

template <class S, class Number>
FLOATOMIC_FUNCTION void add_in_scratch(Number* cell, Number value) {
  using how = typename S::template with<block_scope, direct>;
  using Call = update_call<add_op, how, false>;
  if constexpr (Call::primitives::addresses_scratch &&
                plan_of<Call, Number>().in_scratch == writing::instruction) {
    Call::primitives::add_scratch(cell, value);
  } else {
    detail::update<add_op, false, how>(Call::primitives::in_scratch(cell), value);
  }
}

template <class Op, class S, class T, int Count>
struct scratch_row {
  using lanes = typename active_primitives<S>::lanes;
  // Any other update folds, or reads first, by itself.
  static constexpr bool is_folded_here =
      std::is_same_v<Op, add_op> && is_float_or_double<T> && !std::is_void_v<lanes>;

  pack<T, Count> values;

  // Whether this lane has anything left to update. `first` and `stride` say which row it is.
  template <class Lanes>
  FLOATOMIC_FUNCTION bool fold([[maybe_unused]] meeting<Lanes> met, [[maybe_unused]] const T* first,
                               [[maybe_unused]] std::int64_t stride,
                               [[maybe_unused]] bool is_bound_for_array = false) {
    group_links links{met.nobody(), met.id};
    if constexpr (is_folded_here) {
      const cell_key key = detail::key_of(first, static_cast<std::uint32_t>(stride));
      if (is_bound_for_array || detail::repeat_often(met, key.low))
        detail::gather<scan_form<Op, S, pack<T, Count>>, true, false>(met, key, values, links);
    }
    return links.leader == met.id;
  }

  FLOATOMIC_FUNCTION void update(T* first, int stride) const {
    for (int i = 0; i < Count; ++i) {
      if constexpr (is_folded_here) {
        detail::add_in_scratch<S>(first + i * stride, values.at[i]);
      } else {
        detail::update<Op, false, typename S::template with<block_scope>>(
            active_primitives<S>::in_scratch(first + i * stride), values.at[i]);
      }
    }
  }

  // For a row that goes to the array after all.
  FLOATOMIC_FUNCTION void update_array(T* first, std::int64_t stride) const {
    using how = std::conditional_t<is_folded_here, typename S::template with<direct>, S>;
    detail::update_each<Op, how>(active_primitives<S>::in_global(first), stride, values);
  }

  FLOATOMIC_FUNCTION void fold_and_update(T* first, int stride) {
    if constexpr (is_folded_here) {
      if (!fold(meeting<lanes>{lanes::bare_active(), lanes::id()}, first, stride)) return;
    }
    update(first, stride);
  }
};

}  // namespace floatomic::detail
