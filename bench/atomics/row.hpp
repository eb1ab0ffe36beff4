// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "atomics/contenders.hpp"
#include "support/suite.hpp"

#include <memory>
#include <string>
#include <vector>

// A row is one type, operation and form, measured for each contender on each pattern.
namespace bench {

// Raw arrays, large enough for any row. The right answer is kept while the workload stays the same.
struct arrays {
  static constexpr std::size_t largest_value = 32;
  buffer<int> slots{full_count}, flag{1};
  buffer<word64> tallies{full_count};
  buffer<char> operands{full_count * largest_value}, cells{full_count * largest_value};
  std::string holds;
};

template <class T>
struct data {
  workload work;
  int *slots, *flag;
  word64* tallies;
  T *operands, *cells;
};

template <class T>
FLOATOMIC_FUNCTION bool same_bits(const T& a, const T& b) {
  if constexpr (detail::is_indexed<T>) {
    return a == b;
  } else {
    using halves = detail::pack<std::uint16_t, sizeof(T) / 2>;
    using words =
        std::conditional_t<sizeof(T) == 2, halves, detail::pack<unsigned, (sizeof(T) + 3) / 4>>;
    const auto x = detail::from_bytes<words>(a), y = detail::from_bytes<words>(b);
    bool same = true;
    for (std::size_t i = 0; i < sizeof(x.at) / sizeof(x.at[0]); ++i) same &= x.at[i] == y.at[i];
    return same;
  }
}

enum class chore { clear, generate, reset, check };

template <class T>
struct chore_kernel : data<T> {
  chore task;

  FLOATOMIC_FUNCTION void operator()(int i) const {
    const workload& w = this->work;
    if (i == 0 && task == chore::reset) *this->flag = 0;
    if (task == chore::clear) this->tallies[i] = 0;
    if (task == chore::reset) this->cells[i] = w.value_of_tally<T>(0);
    if (task == chore::check && !same_bits(this->cells[i], w.value_of_tally<T>(this->tallies[i]))) {
      *this->flag = 1;
    }
    if (task == chore::generate) {
      this->slots[i] = w.slot(i);
      this->operands[i] = w.value<T>(w.key(i), i);
      w.add_to_tally(this->tallies + w.slot(i), i);
    }
  }
};

template <class Contender, op Op, bool Returns, class T>
struct update_kernel {
  const int* slots;
  const T* operands;
  T* cells;
  int* flag;
  T never_stored;

  FLOATOMIC_FUNCTION void operator()(int i) const {
    if constexpr (Contender::takes_slot) {
      Contender::template update<Op, Returns>(cells, slots[i], operands[i]);
    } else {
      const T old = Contender::template update<Op, Returns>(cells + slots[i], operands[i]);
      if (Returns && same_bits(old, never_stored)) *flag = 1;
    }
  }
};

template <class Contender, bool Returns, class T>
struct ask_kernel {
  int* flag;
  FLOATOMIC_FUNCTION void operator()(int) const {
    *flag = Contender::template adds_by_cas<Returns, T>();
  }
};

template <class Contender, op Op, bool Returns, class T>
trial make_trial(arrays& store, const std::string& cell, values kind, const pattern& where) {
  workload work{Op, kind, where, full_count};
  if constexpr (on_gpu && Op == op::add) {
    for_each(1, ask_kernel<Contender, Returns, T>{store.flag.data()});
    if (store.flag.front() != 0) work.count = where.cas_add_count;
  }
  const data<T> d{work,
                  store.slots.data(),
                  store.flag.data(),
                  store.tallies.data(),
                  reinterpret_cast<T*>(store.operands.data()),
                  reinterpret_cast<T*>(store.cells.data())};
  const auto perform = [d](chore task) {
    const int count = task == chore::generate ? d.work.count : d.work.where.slots;
    for_each(count, chore_kernel<T>{d, task});
  };
  const update_kernel<Contender, Op, Returns, T> kernel{
      d.slots, d.operands, d.cells, d.flag, detail::from_bytes<T>(word64{0xfeedfeedfeedfeed})};
  const auto run = [=, &store, wanted = cell + std::to_string(work.count)] {
    if (store.holds != wanted) {
      perform(chore::clear);
      perform(chore::generate);
      store.holds = wanted;
    }
    perform(chore::reset);
    return seconds_of([&] { for_each(work.count, kernel); });
  };
  const auto is_correct = [perform, &store] {
    perform(chore::check);
    return !Contender::is_checked || store.flag.front() == 0;
  };
  return {Contender::name, static_cast<double>(work.count), run, is_correct};
}

using entrant = trial (*)(arrays&, const std::string&, values, const pattern&);

void add_row(const std::shared_ptr<arrays>& store, const std::string& type, op what, bool returns,
             std::size_t value_size, const std::vector<entrant>& entrants);

template <class T, op Op, bool Returns>
void add_row(const std::shared_ptr<arrays>& store, const std::string& type) {
  namespace backend = floatomic::backend;
  std::vector<entrant> entrants;
  const auto enter = [&](auto contender) {
    entrants.push_back(&make_trial<decltype(contender), Op, Returns, T>);
  };
  enter(ours<backend::automatic>{});
  if constexpr (on_gpu) enter(ours<backend::cas>{});
#if defined(__CUDACC__)
  enter(ours<backend::cuda>{});
#endif
  constexpr bool is_split = detail::has_members<T> && !Returns;
  if constexpr (is_split) enter(split_by_hand{});
#if defined(KOKKOS_IS_PEER)
  // Kokkos would take minutes over the min or max of a half, under a lock.
  if constexpr (!is_split && (sizeof(T) != 2 || Op == op::add)) enter(kokkos{});
#endif
#if defined(__NVCC__)
  if constexpr (detail::is_float_or_double<T>) enter(atomic_ref{});
#endif
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    if constexpr (!is_split) enter(plain_cas{});
    enter(limit<true>{});
  }
  enter(limit<false>{});
  add_row(store, type, Op, Returns, sizeof(T), entrants);
}

template <class T>
void add_scalar_rows(const std::shared_ptr<arrays>& store, const std::string& type) {
  add_row<T, op::add, false>(store, type);
  add_row<T, op::add, true>(store, type);
  add_row<T, op::min, false>(store, type);
  add_row<T, op::min, true>(store, type);
  add_row<T, op::max, false>(store, type);
  add_row<T, op::max, true>(store, type);
}

// One source file each, so that they compile side by side.
void add_float_rows(const std::shared_ptr<arrays>& store);
void add_double_rows(const std::shared_ptr<arrays>& store);
void add_struct_rows(const std::shared_ptr<arrays>& store);
void add_indexed_and_half_rows(const std::shared_ptr<arrays>& store);
void add_half_view_row(const std::shared_ptr<arrays>& store);
void add_family_rows(const std::shared_ptr<arrays>& store);

}  // namespace bench
