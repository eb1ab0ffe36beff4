// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/accumulators/gathered_pairs.hpp>
#include <floatomic/detail/scatter/accumulators/term_batch.hpp>
#include <floatomic/detail/scatter/accumulators/value.hpp>
#include <floatomic/detail/scatter/senders/binned_cells.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// The accumulator of every reproducible scatter. value.hpp explains the members.
//
// Each real of a value has a binned sum (exact/bins.hpp), and only finishing rounds. A private cell
// is a pair, in a plane for each window of the shared array (senders/binned_cells.hpp), and spills
// there.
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

  static constexpr std::int64_t pair_bytes = sizeof(word_pair);
  struct private_cell {
    private_word of[reals][2];
  };

  // A thread's copy, or one plane of it. The first has its batch just before its marks.
  struct private_copy {
    char* cells;
    piece_mark* marks;

    FLOATOMIC_FUNCTION term_batch& batch() const {
      return reinterpret_cast<term_batch*>(marks)[-1];
    }

    FLOATOMIC_FUNCTION private_copy plane_for(int bin) const {
      const std::int64_t bytes = (bin & 1) * batch().plane_bytes;
      return {cells + bytes, marks + bytes};
    }

    // A pair's *place* counts bytes.
    FLOATOMIC_FUNCTION private_word* touch(std::int64_t place) const {
      marks[static_cast<word64>(place) / sizeof(private_cell) >> piece_bits] = piece_mark::touched;
      return reinterpret_cast<private_word*>(cells + place);
    }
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

  FLOATOMIC_CALLED_ON_HOST FLOATOMIC_FUNCTION total read(std::int64_t offset) const {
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

  static constexpr int planes = 2;
  static constexpr bool empties_to_zeros = true;

  template <class By>
  __attribute__((always_inline)) void add_privately(private_copy own, std::int64_t offset,
                                                    const T& x) const {
    for (int m = 0; m < reals; ++m) {
      if (__builtin_expect(own.batch().add((offset * reals + m) * pair_bytes,
                                           detail::to_word(term_of<By>(x, m))),
                           0))
        add_batch(cells.words, cells.count, own.cells, own.marks);
    }
  }

  // Its arguments come one by one, or each update would store them.
  static __attribute__((noinline)) void add_batch(word64* words, std::int64_t count, char* copy,
                                                  piece_mark* marks) {
    using term = easy_term<real>;
    const binned_cells<> shared{words, count};
    const private_copy own{copy, marks};
    // The usual term begins in the same bin as the last, and makes neither word wrap. Its height
    // (bins.hpp) is twice its bits plus `base`. At first no height is small enough.
    private_copy plane = own;
    word_of<real> scale = 0, base = 0, height = 0;
    own.batch().hand_over([&](std::int64_t place, word64 wide_bits, std::int64_t later_place) {
      __builtin_prefetch(plane.cells + later_place, 1);
      const auto bits = static_cast<word_of<real>>(wide_bits);
      if (__builtin_expect(2 * bits + base >= height, 0)) {
        const int bin = term::top_of(detail::from_bytes<real>(bits));
        if (!shared.gets_window<real>(bin)) return add_alone(shared, own, place, bits);
        plane = own.plane_for(bin);
        scale = term::scale_for(bin);
        base = term::height_of(scale);
        height = term::bin_height;
      }
      const auto [upper_digit, lower_digit] = term::template digits_of<2>(bits + scale).at;
      private_word* const pair = plane.touch(place);
      std::int64_t upper = 0, lower = 0;
      if (__builtin_add_overflow(static_cast<std::int64_t>(pair[0]), upper_digit, &upper) ||
          __builtin_add_overflow(static_cast<std::int64_t>(pair[1]), lower_digit, &lower))
        return add_alone(shared, own, place, bits);
      pair[0] = static_cast<private_word>(upper | 1);
      pair[1] = static_cast<private_word>(lower);
    });
  }

  // Only the host calls it, but nvcc warns if a lambda of the host's goes to `shared.add`.
  static __attribute__((noinline)) FLOATOMIC_FUNCTION void add_sum(binned_cells<> shared,
                                                                   private_copy own,
                                                                   std::int64_t index,
                                                                   const binned_sum& sum) {
    // A mark in a lower word counts for nothing, but lets gathering find a cell that only spilled.
    private_word& lower = own.touch(index * pair_bytes)[1];
    lower = private_word{static_cast<word64>(lower) | 1};
    shared.add<real>(index, sum, [&](int window, int which, word64 amount) {
      private_word& word = own.plane_for(window).touch(index * pair_bytes)[which];
      const auto old = static_cast<word64>(word);
      word = private_word{(old + amount) | (which == 0 ? 1 : 0)};
      if (detail::wraps(old, amount)) shared.spill_wrap(index, window - which, amount >> 63 != 0);
    });
  }

  template <int MostCells, class Use>
  FLOATOMIC_FLATTEN void gather(const stretch* parts, int part_count, stretch whole, gathering how,
                                const Use& use) const {
    constexpr int at_once = (tuning::host::gathered_pairs + reals - 1) / reals;
    const binned_header header = cells.header();
    for (std::int64_t first = whole.begin; first < whole.end; first += at_once) {
      const std::int64_t end = std::min(first + at_once, whole.end);
      gathered_pairs<at_once * reals> windows[planes];
      for (const stretch* part = parts; part != parts + part_count; ++part) {
        const std::int64_t from = std::max(first, part->begin), to = std::min(end, part->end);
        if (from >= to) continue;
        windows[part->plane].add(static_cast<private_word*>(part->cells) + 2 * reals * from,
                                 (from - first) * reals, (to - from) * reals, how.empties);
      }
      for (std::int64_t offset = first; offset < end; ++offset) {
        total sums = has_shared_sums(header) ? read(offset) : total{};
        for (int m = 0; m < reals; ++m) {
          windows[0].read_into(sums.at[m], header.windows[0], (offset - first) * reals + m);
          windows[1].read_into(sums.at[m], header.windows[1], (offset - first) * reals + m);
        }
        if (!is_blank(sums)) use(offset, sums);
      }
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

  // The sums, rounded. They are infinite if they overflow.
  using rounded_sums = pack<real, reals>;
  static FLOATOMIC_INLINED rounded_sums rounded(const total& sums) {
    rounded_sums alone;
    for (int m = 0; m < reals; ++m) alone.at[m] = sums.at[m].template rounded<real>();
    return alone;
  }

  // The old value plus the sums, rounded once. It is mostly 0, and then `alone` serves.
  static FLOATOMIC_INLINED T added_to(T old, const total& sums, const rounded_sums& alone) {
    rounded_sums values = detail::reals_in(old);
    for (int m = 0; m < reals; ++m) values.at[m] = added_to(values.at[m], sums.at[m], alone.at[m]);
    detail::copy_bytes(old, values);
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
  static FLOATOMIC_FUNCTION void finish(T* cell, const total& sums, bool is_alone) {
    finish(cell, sums, is_alone, rounded(sums));
  }

  static FLOATOMIC_INLINED void finish(T* cell, const total& sums, [[maybe_unused]] bool is_alone,
                                       const rounded_sums& alone) {
#if defined(FLOATOMIC_PASS_HOST)
    if (is_alone && !S::in_system) return void(*cell = added_to(*cell, sums, alone));
#endif
    if constexpr (S::wants_whole && (S::in_system || S::acquires || S::releases)) {
      const auto add = [&](T old) { return added_to(old, sums, alone); };
      detail::fetch_update<for_finishing<S>>(cell, add);
    } else {
      for (int m = 0; m < reals; ++m) {
        if (sums.at[m].is_blank()) continue;
        // Guessing 0 spares a GPU the wait for a load.
        detail::cas_loop_from<active_primitives<S>, for_finishing<S>>(
            reinterpret_cast<real*>(cell) + m, 0, [&](real& value) {
              value = added_to(value, sums.at[m], alone.at[m]);
              return true;
            });
      }
    }
  }

 private:
  static FLOATOMIC_INLINED real added_to(real old, const binned_sum& sum, real alone) {
    return detail::to_word(old) == 0 ? alone : added_to_any(old, sum);
  }

  // Or a compiler would prepare all this before it looks at the old value.
  static __attribute__((noinline)) FLOATOMIC_FUNCTION real added_to_any(real old, binned_sum sum) {
    unsigned ignored = 0;
    return sum.added_to(old, ignored);
  }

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

  static __attribute__((noinline, cold)) void add_alone(binned_cells<> shared, private_copy own,
                                                        std::int64_t place, word_of<real> bits) {
    const auto x = detail::from_bytes<real>(bits);
    if (detail::magnitude_bits(x) == 0) return;
    binned_sum alone;
    alone.add(x);
    add_sum(shared, own, place / pair_bytes, alone);
  }
};

}  // namespace floatomic::detail
