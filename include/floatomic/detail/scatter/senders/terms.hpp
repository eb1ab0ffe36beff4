// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/binned_cells.hpp>
#include <floatomic/detail/scatter/senders/queue.hpp>
#include <floatomic/detail/warp/gather.hpp>

#include <cstdint>

// How lanes and queues send a term of a reproducible sum that has a window (binned_cells.hpp).
// Two lanes add its two digits in one instruction, so that they are one request to memory.
namespace floatomic::detail {

// The form (warp/scan_form.hpp) in which lanes fold their digits.
struct sum_of_pairs {
  using value_type = digit_words;
  static constexpr bool has_keys = false, can_overflow = false;

  static FLOATOMIC_FUNCTION value_type encode(const value_type& x) { return x; }
  static FLOATOMIC_FUNCTION value_type decode(const value_type& x) { return x; }
  static FLOATOMIC_FUNCTION value_type join(const value_type& a, const value_type& b) {
    return {{a.at[0] + b.at[0], a.at[1] + b.at[1]}};
  }
};

// With no scratch memory. A lane trades one digit with its *mate*, two lanes away, so that the
// terms of neighbouring lanes still leave together. One whose mate is not here adds its own.
template <bool Folds, class S>
FLOATOMIC_INLINED void add_with_mate(binned_cells<S> cells, word_pair* pair, digit_words digits) {
  using lanes = typename active_primitives<S>::lanes;
  pack<word64*, 2> targets{{pair->at, pair->at + 1}};
  if constexpr (!std::is_void_v<lanes>) {
    detail::meet<lanes>([&](meeting<lanes> met) {
      // Only a lane of the same array could deal with what an add's reply shows.
      if (!met.agree_on(reinterpret_cast<std::uintptr_t>(cells.words))) return;
      const cell_key key = detail::key_of(pair);
      group_links links{met.nobody(), met.id};
      if (Folds && detail::repeat_often(met, key.low))
        detail::gather<sum_of_pairs, true, false>(met, key, digits, links);
      if (links.leader != met.id) targets.at[0] = targets.at[1] = nullptr;
      const bool has_mate = (met.lanes >> (met.id ^ 2) & 1U) != 0;
      const bool gives_upper = has_mate && (met.id & 2) != 0;
      const int mate = has_mate ? met.id ^ 2 : met.id;
      word64* const word = met.read_from(mate, gives_upper ? targets.at[0] : targets.at[1]);
      const word64 digit = met.read_from(mate, gives_upper ? digits.at[0] : digits.at[1]);
      targets.at[0] = gives_upper ? word : targets.at[0];
      targets.at[1] = gives_upper ? targets.at[1] : word;
      digits = {{gives_upper ? digit : digits.at[0], gives_upper ? digits.at[1] : digit}};
    });
  }
  cells.add_to_words(targets, digits);
}

// What a queue (queue.hpp) holds.
template <class S>
struct queued_digits {
  using part_type = word64;
  static constexpr int parts = 2, at_once = 3;

  static FLOATOMIC_INLINED bool merge(digit_words& earlier, digit_words later) {
    const bool fits =
        !detail::wraps(earlier.at[0], later.at[0]) && !detail::wraps(earlier.at[1], later.at[1]);
    earlier = sum_of_pairs::join(earlier, later);
    return fits;
  }

  static FLOATOMIC_INLINED void send(whole_array array,
                                     const pack<queued_part<word64>, at_once>& taken) {
    pack<word64*, at_once> targets;
    pack<word64, at_once> digits;
    for (int i = 0; i < at_once; ++i) {
      const auto [cell, digit] = taken.at[i];
      targets.at[i] = cell != 0 ? detail::cell_near<word64>(array.data, cell - 1) : nullptr;
      digits.at[i] = digit;
    }
    binned_cells<S>::in(array).add_to_words(targets, digits);
  }
};

}  // namespace floatomic::detail
