// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/update.hpp>

#include <type_traits>

// What both kinds of reproducible cell need to add to their words. Those belong to the library, so
// they are known to lie in global memory.
namespace floatomic::detail {

// The lanes that may add for each other, or void.
template <class S>
using sharing_lanes =
    std::conditional_t<S::adapts && !S::in_thread, typename active_primitives<S>::lanes, void>;

// Makes no attempt to fold, which the caller has done already.
template <class S>
FLOATOMIC_FUNCTION word64 fetch_add_word(word64* word, word64 amount) {
  using Call = update_call<add_op, typename S::template with<direct>, true>;
  if constexpr (S::in_thread) {
    return detail::update<add_op, true, S>(word, amount);
  } else {
    return issue_global_add<Call>{}(word, amount);
  }
}

// The form (lanes/scan_form.hpp) in which lanes fold several words.
template <int Count>
struct sum_of_words {
  using value_type = pack<word64, Count>;
  static constexpr bool has_keys = false;

  static FLOATOMIC_FUNCTION value_type encode(const value_type& x) { return x; }
  static FLOATOMIC_FUNCTION value_type decode(const value_type& x) { return x; }
  static FLOATOMIC_FUNCTION value_type join(const value_type& earlier, value_type later) {
    for (int i = 0; i < Count; ++i) later.at[i] += earlier.at[i];
    return later;
  }
};

}  // namespace floatomic::detail
