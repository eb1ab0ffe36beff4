// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/floating_bins.hpp>
#include <floatomic/detail/scatter/accumulators/value.hpp>
#include <floatomic/detail/scatter/senders/binned_cells.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// The accumulator of every reproducible scatter. value.hpp explains the members.
//
// Each real of a value has a binned sum (exact/bins.hpp), and only finishing rounds. A private cell
// *spills* into the shared one what it has no room for. Which of them holds a term makes no
// difference to the total.
//
// A result can overflow only if some term was huge, which the adding threads note in the status.
// Then `errors_in` must see every total first, so that an error leaves the View as it was.
namespace floatomic::detail {

template <class Real, class S>
FLOATOMIC_FUNCTION void send_term(std::uint32_t tile_distance, binned_cells<Real, S> cells,
                                  std::int64_t index, Real x);  // The host is spared its header.

template <class T, class S, bool ChecksBound>
struct reproducible_accumulator {
  using operation = add_op;
  using value_type = T;
  using settings = S;
  using real = typename reals_of<T>::real;
  static constexpr int reals = reals_of<T>::count;
  using total = pack<bin_total, reals>;
  using private_cell = pack<floating_bins<real>, reals>;
  using shared_word = word64;
  using sent_number = binned_slots;
  static constexpr bool can_fail = true;
  static constexpr word64 no_bound = float_format<real>::infinity;

  binned_cells<real> cells{};
  word64 bound = no_bound;  // The bits of the greatest magnitude that a term may have.

  // ---- Shared cells

  static std::int64_t shared_words(std::int64_t count) {
    return binned_cells<real>::words_for_cell * reals * count + 1;
  }
  static shared_word blank_word() { return 0; }
  static reproducible_accumulator over(word64* words, std::int64_t count, bool /*is_coarse*/) {
    return {{words, reals * count}};
  }

  template <class By>
  FLOATOMIC_INLINED void add(std::int64_t offset, const T& x, [[maybe_unused]] sending how) const {
    for (int m = 0; m < reals; ++m) {
      if constexpr (active_primitives<S>::has_senders) {
        detail::send_term(how.word, cells, offset * reals + m, term_of<By>(x, m));
      } else {
        cells.add(offset * reals + m, term_of<By>(x, m));
      }
    }
  }

  void* array() const { return cells.words; }

  FLOATOMIC_FUNCTION void add_total(std::int64_t offset, const total& sums) const {
    cells.report(has_shared_terms);
    for (int m = 0; m < reals; ++m) cells.add(offset * reals + m, sums.at[m]);
  }

  FLOATOMIC_FUNCTION total read(std::int64_t offset) const {
    total sums;
    for (int m = 0; m < reals; ++m) sums.at[m] = cells.read(offset * reals + m);
    return sums;
  }

  // ---- Private cells

  static constexpr bool empties_to_zeros = true;

  // `has_room()` says whether a blank cell may take memory.
  template <class By, class HasRoom>
  FLOATOMIC_INLINED void add_privately([[maybe_unused]] private_cell& cell,
                                       [[maybe_unused]] std::int64_t offset,
                                       [[maybe_unused]] const T& x,
                                       [[maybe_unused]] HasRoom has_room) const {
#if defined(FLOATOMIC_PASS_HOST)
    for (int m = 0; m < reals; ++m) {
      const real term = term_of<By>(x, m);
      if (__builtin_expect(!cell.at[m].add_if_easy(term), 0))
        add_slowly(cells, cell.at[m], offset * reals + m, term, has_room);
    }
#endif
  }

  template <class HasRoom>
  static __attribute__((noinline)) void add_sum(binned_cells<real> shared, floating_bins<real>& own,
                                                std::int64_t index, binned_sum sum,
                                                HasRoom has_room) {
    if (sum.terms <= own.most_terms && (!own.is_blank() || has_room())) {
      sum.add(own.as_integers());
      own = sum.terms <= own.most_terms ? floating_bins<real>(sum) : floating_bins<real>();
      shared.report_if_huge(sum.top);
      if ((sum.flags & sum_errors) != 0) shared.report(sum.flags & sum_errors);
      if (sum.terms <= own.most_terms) return;
    }
    shared.report(has_shared_terms);
    shared.add(index, sum);
  }

  template <int MostCells, class Use>
  void gather(const stretch* parts, int part_count, stretch whole, bool /*is_sparse*/,
              const Use& use) const {
    const bool has_spilled = (*cells.status() & has_shared_terms) != 0;
    for (std::int64_t offset = whole.begin; offset < whole.end; ++offset) {
      total sums = has_spilled ? read(offset) : total{};
      for (int m = 0; m < reals; ++m) {
        // The copies of a cell nearly always have the same bins, and then add as they are.
        floating_bins<real> alike;
        for (const stretch* part = parts; part != parts + part_count; ++part) {
          if (offset < part->begin || offset >= part->end) continue;
          const auto& own = static_cast<const private_cell*>(part->cells)[offset].at[m];
          if (alike.add_if_easy(own)) continue;
          add_to(sums.at[m], alike);
          alike = own;
        }
        add_to(sums.at[m], alike);
      }
      if (!is_blank(sums)) use(offset, sums);
    }
  }

  // ---- Totals

  static FLOATOMIC_FUNCTION bool is_blank(const total& sums) {
    bool are_blank = true;
    for (const bin_total& sum : sums.at) are_blank &= sum.is_blank();
    return are_blank;
  }

  static FLOATOMIC_FUNCTION bool is_identity(const total& sums) {
    bool are_zero = true;
    for (const bin_total& sum : sums.at) are_zero &= sum.flags == 0 && sum.as_integer().is_zero();
    return are_zero;
  }

  // A value as a total of one term.
  static FLOATOMIC_FUNCTION total total_of(const T& x) {
    total sums;
    for (int m = 0; m < reals; ++m) {
      binned_sum alone;
      if (const real term = detail::reals_in(x).at[m]; detail::magnitude_bits(term) != 0)
        alone.add(term);
      sums.at[m] = bin_total(alone);
    }
    return sums;
  }

  // The old value plus the sums, rounded once.
  static FLOATOMIC_FUNCTION T added_to(T old, const total& sums, unsigned& errors) {
    auto parts = detail::reals_in(old);
    for (int m = 0; m < reals; ++m) {
      if (!sums.at[m].is_blank()) parts.at[m] = sums.at[m].added_to(parts.at[m], errors);
    }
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
  static FLOATOMIC_FUNCTION void finish(T* cell, const total& sums, bool /*is_alone*/) {
    unsigned ignored = 0;
    if constexpr (S::wants_whole && (S::in_system || S::acquires || S::releases)) {
      const auto rounded = [&](T old) { return added_to(old, sums, ignored); };
      detail::fetch_update<for_finishing<S>>(cell, rounded);
    } else {
      for (int m = 0; m < reals; ++m) {
        if (sums.at[m].is_blank()) continue;
        const auto rounded = [&](real old) { return sums.at[m].added_to(old, ignored); };
        detail::fetch_update<for_finishing<S>>(reinterpret_cast<real*>(cell) + m, rounded);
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

  static __attribute__((noinline)) FLOATOMIC_FUNCTION void note_past_bound(
      binned_cells<real> shared) {
    shared.report(past_bound);
  }

  template <class HasRoom>
  static __attribute__((noinline)) void add_slowly(binned_cells<real> shared,
                                                   floating_bins<real>& own, std::int64_t index,
                                                   real x, HasRoom has_room) {
    if (detail::magnitude_bits(x) == 0) return;
    if (own.is_blank() && has_room()) {
      own.prepare_for(x);
      shared.report_if_huge(own.top());
      if (own.add_if_easy(x)) return;
    }
    binned_sum alone;
    alone.add(x);
    add_sum(shared, own, index, alone, has_room);
  }

  static void add_to(bin_total& sum, const floating_bins<real>& part) {
    if (part.is_blank()) return;
    if (sum.is_blank()) return void(sum = bin_total(part.as_integers()));
    sum.add(bin_total(part.as_integers()));
  }
};

}  // namespace floatomic::detail
