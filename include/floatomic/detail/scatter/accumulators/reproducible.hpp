// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/accumulators/value.hpp>
#include <floatomic/detail/scatter/senders/binned_cells.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// The accumulator of every reproducible scatter. value.hpp explains the members.
//
// Each real of a value has a binned sum (exact/bins.hpp), and only finishing rounds. A private cell
// has a pair for each window of the shared array (senders/binned_cells.hpp), and spills there.
//
// A result can overflow only if some term was huge, which the status says. Then `errors_in` must
// see every total first, so that an error leaves the View as it was.
namespace floatomic::detail {

template <class Real, class S>
FLOATOMIC_INLINED void send_term(sending how, binned_cells<S> cells, std::int64_t index,
                                 Real x);  // The host is spared its header.

template <class T, class S, bool ChecksBound>
struct reproducible_accumulator {
  using operation = add_op;
  using value_type = T;
  using settings = S;
  using real = typename reals_of<T>::real;
  static constexpr int reals = reals_of<T>::count;
  using total = pack<binned_sum, reals>;
  using shared_word = word64;
  using sent_number = word_pair;
  static constexpr bool can_fail = true;
  static constexpr word64 no_bound = float_format<real>::infinity;

  // The words have a type of their own, which tells the compiler that an update changes nothing
  // else.
  enum class private_word : word64 {};
  using private_pairs = private_word[2][2];
  struct private_cell {
    private_pairs of[reals];
  };

  binned_cells<> cells{};
  word64 bound = no_bound;  // The bits of the greatest magnitude that a term may have.

  // ---- Shared cells

  static std::int64_t shared_words(std::int64_t count) {
    return binned_header::words + binned_cells<>::words_for_cell * reals * count;
  }
  static shared_word blank_word() { return 0; }
  static reproducible_accumulator over(word64* words, std::int64_t count, bool /*is_coarse*/) {
    return {{words, reals * count}};
  }

  template <class By>
  FLOATOMIC_INLINED void add(std::int64_t offset, const T& x, [[maybe_unused]] sending how) const {
    for (int m = 0; m < reals; ++m) {
      if constexpr (active_primitives<S>::has_senders) {
        detail::send_term(how, cells, offset * reals + m, term_of<By>(x, m));
      } else {
        binned_sum alone;
        alone.add(term_of<By>(x, m));
        detail::add_sum<real>(cells, offset * reals + m, alone);
      }
    }
  }

  whole_array array() const { return {cells.words, cells.count}; }

  FLOATOMIC_FUNCTION void add_total(std::int64_t offset, const total& sums) const {
    cells.report(has_shared_terms);
    for (int m = 0; m < reals; ++m) detail::add_sum<real>(cells, offset * reals + m, sums.at[m]);
  }

  FLOATOMIC_FUNCTION total read(std::int64_t offset) const {
    total sums;
    for (int m = 0; m < reals; ++m) sums.at[m] = cells.read(offset * reals + m);
    return sums;
  }

  // The flags of exact/sum_errors.hpp.
  static word64 status_in(const binned_header& header) {
    const auto is_huge = [](word64 bin, int bits) {
      return detail::can_overflow<real>(static_cast<int>(bin), bits);
    };
    constexpr int in_all_copies = 64 + 16, in_a_tagged_cell = 96;
    const auto highest_spilled = static_cast<word64>(63 - __builtin_clzll(header.spilled_bins | 1));
    const bool has_huge = is_huge(header.windows[0], in_all_copies) ||
                          is_huge(header.windows[1], in_all_copies) ||
                          is_huge(highest_spilled, in_a_tagged_cell);
    return header.flags | (has_huge ? has_huge_terms : 0U);
  }

  // ---- Private cells

  static constexpr bool empties_to_zeros = true;

  template <class By>
  FLOATOMIC_INLINED void add_privately([[maybe_unused]] private_cell& cell,
                                       [[maybe_unused]] std::int64_t offset,
                                       [[maybe_unused]] const T& x) const {
#if defined(FLOATOMIC_PASS_HOST)
    for (int m = 0; m < reals; ++m) {
      const real term = term_of<By>(x, m);
      if (__builtin_expect(!add_quickly(cell.of[m], term), 0))
        add_slowly(cells, cell.of[m], offset * reals + m, term);
    }
#endif
  }

  static __attribute__((noinline)) void add_sum(binned_cells<> shared, private_pairs& own,
                                                std::int64_t index, const binned_sum& sum) {
    shared.add<real>(index, sum, [&](int window, int which, word64 amount) {
      const auto old = static_cast<word64>(own[window & 1][which]);
      own[window & 1][which] = private_word{(old + amount) | (which == 0 ? 1 : 0)};
      if (detail::wraps(old, amount)) shared.spill_wrap(index, window - which, amount >> 63 != 0);
    });
  }

  template <int MostCells, class Use>
  void gather(const stretch* parts, int part_count, stretch whole, bool /*is_sparse*/,
              const Use& use) const {
    const binned_header header = cells.header();
    for (std::int64_t offset = whole.begin; offset < whole.end; ++offset) {
      total sums = has_shared_sums(header) ? read(offset) : total{};
      for (int m = 0; m < reals; ++m) {
        for (const word64 window : header.windows) {
          if (window != 0)
            gather_window(static_cast<int>(window), parts, part_count, offset, m, sums.at[m]);
        }
      }
      if (!is_blank(sums)) use(offset, sums);
    }
  }

  // On the host, where most terms are in private cells.
  static bool has_shared_sums(const binned_header& header) {
    return header.spilled_bins != 0 || (header.flags & has_shared_terms) != 0;
  }

  // ---- Totals

  static FLOATOMIC_FUNCTION bool is_blank(const total& sums) {
    bool are_blank = true;
    for (const binned_sum& sum : sums.at) are_blank &= sum.is_blank();
    return are_blank;
  }

  static FLOATOMIC_FUNCTION bool is_identity(const total& sums) {
    bool are_zero = true;
    for (const binned_sum& sum : sums.at) are_zero &= sum.flags == 0 && sum.as_integer().is_zero();
    return are_zero;
  }

  // The old value plus the sums, rounded once.
  static FLOATOMIC_FUNCTION T added_to(T old, const total& sums, unsigned& errors) {
    auto parts = detail::reals_in(old);
    for (int m = 0; m < reals; ++m) parts.at[m] = sums.at[m].added_to(parts.at[m], errors);
    detail::copy_bytes(old, parts);
    return old;
  }

  static FLOATOMIC_FUNCTION unsigned errors_in(T* cell, const total& sums) {
    unsigned errors = 0;
    for (int m = 0; m < reals; ++m) {
      sums.at[m].added_to(detail::load<detail::settings<>>(reinterpret_cast<real*>(cell) + m),
                          errors);
    }
    return errors;
  }

  // If others have changed the cell since `errors_in`, it may overflow now, and is then infinite.
  static FLOATOMIC_FUNCTION void finish(T* cell, const total& sums,
                                        [[maybe_unused]] bool is_alone) {
    unsigned ignored = 0;
#if defined(FLOATOMIC_PASS_HOST)
    if (is_alone && !S::in_system) return void(*cell = added_to(*cell, sums, ignored));
#endif
    if constexpr (S::wants_whole && (S::in_system || S::acquires || S::releases)) {
      const auto rounded = [&](T old) { return added_to(old, sums, ignored); };
      detail::fetch_update<for_finishing<S>>(cell, rounded);
    } else {
      for (int m = 0; m < reals; ++m) {
        if (sums.at[m].is_blank()) continue;
        // A View mostly starts from zeros, and guessing so spares a GPU the wait for a load.
        detail::cas_loop_from<active_primitives<S>, for_finishing<S>>(
            reinterpret_cast<real*>(cell) + m, 0, [&](real& value) {
              value = sums.at[m].added_to(value, ignored);
              return true;
            });
      }
    }
  }

 private:
  template <class By>
  FLOATOMIC_INLINED real term_of(const T& x, int member) const {
    const real term = detail::reals_in(x).at[member];
    if constexpr (ChecksBound) {
      const word64 magnitude = detail::magnitude_bits(term);
      if (__builtin_expect(magnitude > bound, 0) && magnitude < no_bound) note_past_bound(cells);
    }
    return std::is_same_v<By, sub_op> ? detail::negated(term) : term;
  }

  static __attribute__((noinline)) FLOATOMIC_FUNCTION void note_past_bound(binned_cells<> shared) {
    shared.report(past_bound);
  }

  // The usual term has a window, and makes neither word wrap.
  __attribute__((always_inline)) bool add_quickly(private_pairs& own, real x) const {
    const int bin = easy_term<real>::top_of(x);
    if (!cells.has_window(bin)) return false;
    const auto [upper_digit, lower_digit] = easy_term<real>::digits_of(x, bin).at;
    auto& pair = own[bin & 1];
    std::int64_t upper = 0, lower = 0;
    if (__builtin_add_overflow(static_cast<std::int64_t>(pair[0]), 2 * upper_digit, &upper) ||
        __builtin_add_overflow(static_cast<std::int64_t>(pair[1]), 2 * lower_digit, &lower))
      return false;
    pair[0] = static_cast<private_word>(upper | 1);
    pair[1] = static_cast<private_word>(lower);
    return true;
  }

  static __attribute__((noinline, cold)) void add_slowly(binned_cells<> shared, private_pairs& own,
                                                         std::int64_t index, real x) {
    if (detail::magnitude_bits(x) == 0) return;
    binned_sum alone;
    alone.add(x);
    add_sum(shared, own, index, alone);
  }

  static void gather_window(int bin, const stretch* parts, int part_count, std::int64_t offset,
                            int member, binned_sum& sum) {
    bin_sum upper{}, lower{};
    word64 marks = 0;
    for (const stretch* part = parts; part != parts + part_count; ++part) {
      if (offset < part->begin || offset >= part->end) continue;
      const auto& pair = static_cast<const private_cell*>(part->cells)[offset].of[member][bin & 1];
      marks |= static_cast<word64>(pair[0]);
      upper = upper + binned_cells<>::sum_in(static_cast<word64>(pair[0]));
      lower = lower + binned_cells<>::sum_in(static_cast<word64>(pair[1]));
    }
    sum.add_window(bin, marks != 0, upper, lower);
  }
};

}  // namespace floatomic::detail
