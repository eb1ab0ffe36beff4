// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/plan/active_backend.hpp>
#include <floatomic/detail/atomic/plan/requirements.hpp>

#include <type_traits>

// Every choice about an update that can be made at compile time is made here, from what the
// operation says about itself, what the back end has, and what the policy allows. A fast path is
// taken only where it keeps the meaning. detail/update/ carries the plan out, and decides only what
// depends on the address or the value. `method_of` reports the same plan.
namespace floatomic::detail {

// Everything about an update but the type of its cell. Returns is whether the old value is wanted.
template <class Op, class S, bool Returns, class P = active_primitives<S>>
struct update_call {
  using operation = Op;
  using settings = S;
  using primitives = P;
  static constexpr bool returns = Returns;
};

// How a value is cut into atomic steps.
enum class strategy {
  refused,   // A misuse.
  too_wide,  // This processor has no word for it.
  plain,     // No other thread touches the cell.
  one_word,
  // The rest are for a struct whose members may change one by one.
  in_parts,                        // Each few members have a plan of their own.
  each_member,                     // Each has a plan of its own.
  one_word_if_aligned,             // One CAS loop is cheaper than one for each member.
  one_word_if_aligned_and_global,  // The same, where scratch memory needs no loop.
  members_together                 // Lanes fold whole structs, and then the members are added.
};

// Whether a read of the cell may settle the call.
enum class reading {
  never,
  in_cas_loop,  // With no lanes to fold in between, the loop's own comparison serves.
  first,
  if_hot,       // Neither a read nor a fold, unless the lanes' addresses suggest a hot cell.
  after_survey  // The lanes look at their addresses, and may skip the read or the fold.
};

// How many lanes must seem to share cells for folding to be tried.
enum class folding { never, if_ten_share, if_many_share, if_any_share };

// What changes the cell.
enum class writing {
  cas_loop,
  instruction,              // The operation's own.
  instruction_unless_tiny,  // The float add may flush subnormals, which only a tiny operand shows.
  integer_order,            // An integer min or max on a float's bits.
  vector_add,
  packed_add  // Of a half, together with -0 for its neighbour.
};

struct update_plan {
  strategy takes = strategy::refused;
  reading reads = reading::never;
  folding folds = folding::never;
  writing in_global = writing::cas_loop, in_scratch = writing::cas_loop;
  // Whether it uses fetch_extreme or fetch_bits, and so must ask has_extreme_at about the address.
  bool needs_extreme = false;
  // Whether a cell in scratch memory goes straight to its instruction, with no read or fold.
  bool is_direct_in_scratch = false;
  // Whether a CAS loop waits when it keeps failing.
  bool backs_off = true;
  // Whether a cell in global memory takes the short way of global_add.hpp.
  bool has_global_add = false;
};

template <class P, class T>
inline constexpr bool fits_one_word = is_word_sized<T> && sizeof(T) <= P::widest_word;

// Whether a store or an exchange is one instruction, and not a CAS loop.
template <class P, class S, class T>
inline constexpr bool swaps_natively =
    !S::in_thread && fits_one_word<P, T> && P::template swaps<word_of<T>>;

// The type in which a back end is handed a T. It sees one type of integer for each size, and a
// signed one too in min and max.
template <instruction I, class T>
constexpr auto native_number_of() {
  if constexpr (!is_integer<T>) {
    return static_cast<T*>(nullptr);
  } else if constexpr (is_extreme<I> && std::is_signed_v<T>) {
    return static_cast<std::make_signed_t<word_of<T>>*>(nullptr);
  } else {
    return static_cast<word_of<T>*>(nullptr);
  }
}
template <instruction I, class T>
using native_number = std::remove_pointer_t<decltype(native_number_of<I, T>())>;

template <class Call, instruction I, class T, region Region>
inline constexpr bool can_issue =
    Call::primitives::template has_native<I, native_number<I, T>, typename Call::settings, Region,
                                          Call::returns>;

template <class Call, class T, region Region>
FLOATOMIC_FUNCTION constexpr writing plan_writing() {
  using S = typename Call::settings;
  constexpr instruction native = Call::operation::native;
  if constexpr (is_extreme<native> && is_float_or_double<T>) {
    // No processor's float min or max has our rule for NaNs. And under propagate_nan, an integer
    // min would erase the NaN that a racing max had stored.
    constexpr bool has_both = can_issue<Call, instruction::min, word_of<T>, Region> &&
                              can_issue<Call, instruction::max, word_of<T>, Region>;
    return has_both && !S::propagates_nan ? writing::integer_order : writing::cas_loop;
  } else if constexpr (native == instruction::add && is_half<T>) {
    constexpr bool packs =
        S::template has<neighbour_is_half> && !Call::returns &&
        can_issue<Call, native, half_pair<float_format<T>::fraction_bits>, Region>;
    return packs ? writing::packed_add : writing::cas_loop;
  } else if constexpr (native != instruction::none && is_number<T>) {
    if (!can_issue<Call, native, T, Region>) return writing::cas_loop;
    return S::keeps_subnormals && std::is_same_v<T, float> ? writing::instruction_unless_tiny
                                                           : writing::instruction;
  } else {
    return writing::cas_loop;
  }
}

// An integer's instruction is so quick that a read or a fold takes longer, unless the cell is hot.
FLOATOMIC_FUNCTION constexpr void spare_integer_instruction(update_plan& chosen, bool can_guess) {
  if (chosen.reads != reading::never && can_guess) chosen.reads = reading::if_hot;
  if (chosen.folds != folding::never) chosen.folds = folding::if_ten_share;
  chosen.is_direct_in_scratch = true;
  chosen.has_global_add = false;
}

template <class Call, class T>
FLOATOMIC_FUNCTION constexpr update_plan plan_one_word() {
  using Op = typename Call::operation;
  using S = typename Call::settings;
  using lanes = typename Call::primitives::lanes;
  constexpr bool has_lanes = !std::is_void_v<lanes>;
  update_plan chosen;
  chosen.takes = strategy::one_word;
  chosen.in_global = plan_writing<Call, T, region::global>();
  chosen.in_scratch = plan_writing<Call, T, region::scratch>();
  const bool global_loops = chosen.in_global == writing::cas_loop;
  const bool scratch_loops = chosen.in_scratch == writing::cas_loop;
  chosen.needs_extreme =
      (is_extreme<Op::native> || is_bitwise<Op::native>) && !(global_loops && scratch_loops);
  if (S::adapts && Op::selects) {
    // A CAS cannot do without the read, and is bound by memory, so it gains nothing by a survey.
    const bool surveys = makes_guesses<lanes> && !global_loops && !scratch_loops && !S::in_block;
    chosen.reads = global_loops && scratch_loops && !has_lanes ? reading::in_cas_loop
                   : surveys                                   ? reading::after_survey
                                                               : reading::first;
  }
  if (S::adapts && has_lanes && Op::template folds<T>) {
    // Lanes that meet in a CAS loop take turns, so there every duplicate counts.
    chosen.folds = global_loops ? folding::if_any_share : folding::if_many_share;
    const bool is_one_instruction =
        chosen.in_global == writing::instruction || chosen.in_global == writing::packed_add;
    chosen.has_global_add = Op::native == instruction::add && is_one_instruction &&
                            makes_guesses<lanes> && !S::in_block;
  }
  if constexpr (is_integer<T>) {
    if (has_lanes && !global_loops && !scratch_loops)
      detail::spare_integer_instruction(chosen, makes_guesses<lanes>);
    // The loops that cannot fold soon stop changing the cell, or only toggle it, and so end without
    // waiting.
    chosen.backs_off = has_lanes && Op::template folds<T>;
  }
  return chosen;
}

// Starts from the plan of one member, and looks for a way to spend fewer trips to memory.
template <class Call, class T>
FLOATOMIC_FUNCTION constexpr update_plan plan_members() {
  using Op = typename Call::operation;
  constexpr bool adds = Op::native == instruction::add;
  update_plan chosen = plan_one_word<Call, member_of<T>>();
  if (adds && !Call::settings::keeps_subnormals &&
      can_issue<Call, instruction::add, pack<member_of<T>, 2>, region::global>)
    chosen.in_global = writing::vector_add;
  if (adds && chosen.in_global != writing::cas_loop) {
    chosen.takes = strategy::members_together;
    chosen.has_global_add = chosen.folds != folding::never && !Call::settings::in_block;
  } else if (!Op::selects && fits_one_word<typename Call::primitives, T>) {
    chosen.takes = chosen.in_scratch == writing::cas_loop
                       ? strategy::one_word_if_aligned
                       : strategy::one_word_if_aligned_and_global;
    chosen.in_global = chosen.in_scratch = writing::cas_loop;
  } else {
    chosen.takes = strategy::each_member;
  }
  return chosen;
}

// A part fits the widest vector instruction, and lanes can fold it without running out of
// registers.
inline constexpr int members_in_part = 4;

template <class Call, class T>
FLOATOMIC_FUNCTION constexpr update_plan plan_of() {
  using Op = typename Call::operation;
  using S = typename Call::settings;
  if constexpr (update_misuse<Op, T, S, Call::returns> != misuse::none) {
    return {strategy::refused};
  } else if constexpr (S::in_thread) {
    return {strategy::plain};
  } else if constexpr (updates_per_member<Op, T, S, Call::returns>) {
    if constexpr (member_count<T> > members_in_part) {
      update_plan chosen = plan_members<Call, pack<member_of<T>, members_in_part>>();
      chosen.takes = strategy::in_parts;
      return chosen;
    } else {
      return plan_members<Call, T>();
    }
  } else if constexpr (fits_one_word<typename Call::primitives, T>) {
    return plan_one_word<Call, T>();
  } else {
    return {strategy::too_wide};
  }
}

// The call that is really made for Op on a T: a subtraction is mostly an add.
template <class Op, class S, bool Returns, class T,
          class Other = typename Op::template substitute<T>>
using call_for = update_call<std::conditional_t<std::is_void_v<Other>, Op, Other>, S, Returns>;

}  // namespace floatomic::detail
