// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/lanes/lane_group.hpp>
#include <floatomic/detail/meaning/operations.hpp>

#include <type_traits>

// A min or max folds lanes by rank, worked out once, and not by value, ranked anew in each round.
namespace floatomic::detail {

template <class Rule>
struct by_rank : Rule {
  static constexpr bool picks_one = true;

  template <class T>
  static FLOATOMIC_FUNCTION word_of<T> rank(const T& x) {
    return Rule::score(x);
  }

  // Unsigned keys, the weightiest first. The greatest wins.
  template <class T, class Use>
  static FLOATOMIC_FUNCTION void for_each_key(const T& x, Use use) {
    use(Rule::score(x));
  }

  template <class Rank, class Combine>
  static FLOATOMIC_FUNCTION Rank join(Rank a, Rank b, Combine /*of_values*/) {
    return a > b ? a : b;
  }
};

template <class Rule, class T>
struct by_rank_and_index {
  using parts = indexed_parts<T>;
  using value_type = typename parts::value_type;
  using index_type = typename parts::index_type;

  static constexpr bool picks_one = true;

  template <class Use>
  static FLOATOMIC_FUNCTION void for_each_key(const T& x, Use use) {
    using index_word = word_of<index_type>;
    use(Rule::score(parts::value(x)));
    use(static_cast<index_word>(last_index<index_type>) - static_cast<index_word>(parts::index(x)));
  }

  struct key {
    word_of<value_type> rank;
    index_type index;
  };

  static FLOATOMIC_FUNCTION key rank(const T& x) {
    return {Rule::score(parts::value(x)), parts::index(x)};
  }

  template <class>
  static FLOATOMIC_FUNCTION T value_at(key k) {
    return {Rule::template value_at<value_type>(k.rank), k.index};
  }

  template <class Combine>
  static FLOATOMIC_FUNCTION key join(key a, key b, Combine /*of_values*/) {
    const bool a_wins = Rule::outscores(a.rank, a.index, b.rank, b.index);
    return {a_wins ? a.rank : b.rank, a_wins ? a.index : b.index};
  }
};

template <class Op, class S, class T,
          class Rule = scoring<std::is_same_v<Op, max_op>, S::propagates_nan>>
using scan_form =
    std::conditional_t<Op::selects && is_scalar<T>, by_rank<Rule>,
                       std::conditional_t<is_indexed<T>, by_rank_and_index<Rule, T>, by_value>>;

}  // namespace floatomic::detail
