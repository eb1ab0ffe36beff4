// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/commit.hpp>
#include <floatomic/detail/atomic/update/read_first.hpp>

namespace floatomic::detail {

// These are in warp/. The host has no lanes, and is spared their headers (see per_member.hpp).
template <class Lanes, class Form, bool Returns, folding When>
class lane_fold;
template <class Op, class S, class T>
struct scan_form_of;

template <class Call, class T>
using form_for = typename scan_form_of<typename Call::operation, typename Call::settings, T>::type;

template <class Call, class T, folding When>
using fold_for =
    lane_fold<typename Call::primitives::lanes, form_for<Call, T>, Call::returns, When>;

// Updates a cell that is one aligned word, in up to three steps: read first, fold lanes, commit.
// The first two only spare memory some updates, and the plan may leave out either.
template <class Call, class T>
FLOATOMIC_FUNCTION T update_one_word(T* cell, T value) {
  using P = typename Call::primitives;
  constexpr update_plan chosen = plan_of<Call, T>();

  if constexpr (chosen.is_direct_in_scratch) {
    if (!P::is_global(cell)) return detail::commit<Call>(cell, value);
  }
  if constexpr (chosen.reads == reading::if_hot) {
    if (!P::lanes::looks_hot(cell)) return detail::commit<Call>(cell, value);
  }

  [[maybe_unused]] spread cells = spread::unknown;
  if constexpr (chosen.reads == reading::after_survey) cells = P::lanes::survey(cell);

  word_of<T> seen{};
  if constexpr (chosen.reads == reading::in_cas_loop) {
    seen = detail::first_read<Call>(cell);
  } else if constexpr (chosen.reads != reading::never) {
    if (detail::loses_to_read<Call>(cell, value, cells, seen)) return detail::from_bytes<T>(seen);
  }

  if constexpr (chosen.folds == folding::never) {
    return detail::commit<Call>(cell, value, seen);
  } else {
    const fold_for<Call, T, chosen.folds> fold(cell, value, cells != spread::one_each);
    return fold.old_value(fold.leads() ? detail::commit<Call>(cell, fold.total(), seen)
                                       : fold.total());
  }
}

}  // namespace floatomic::detail
