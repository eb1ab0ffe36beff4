// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/value_kind.hpp>
#include <floatomic/detail/atomic/update/cas_loop.hpp>

#include <type_traits>

// Most calls of a min or max cannot win, and a read is much cheaper than an update. So the call
// reads the cell from the nearest cache, and ends there if its value loses. The cell only ever
// improves, so a stale read can cause a needless update, but never drop a needed one.
//
// The read is wasted on a value that wins. On scattered cells it also misses the cache, and nearly
// doubles the cost. So where the values there improve from lane to lane, as times and indices do, a
// sample of lanes reads for all. On a hot cell, the back end may have the thread wait and read
// again, as a better value has often arrived by then.
namespace floatomic::detail {

template <class Lanes>
struct meeting;  // In warp/meeting.hpp.

// A call that returns what it read may be polling the cell, and a cache could keep an old value for
// ever. So it reads at its own scope.
template <class Call, class T>
FLOATOMIC_FUNCTION word_of<T> first_read(const T* cell) {
  using P = typename Call::primitives;
  using S = typename Call::settings;
  if constexpr (Call::returns) {
    return detail::load_word<P, S>(cell);
  } else {
    return detail::load_cached_word<P, S>(cell);
  }
}

// Reads the cell into `seen`, and says whether the value would leave that as it is.
template <class Call, class T>
FLOATOMIC_FUNCTION bool read_and_compare(const T* cell, const T& value, word_of<T>& seen) {
  seen = detail::first_read<Call>(cell);
  T copy = detail::from_bytes<T>(seen);
  return !change_by<Call, T>{value}(copy);
}

// Whether the whole warp may skip its reads: the sampled lanes win, so the others probably do too.
// A NaN operand must read, since the step that follows relies on that to drop it. The vote waits
// for every lane, so only a survey's answer may lead here, which all lanes share.
template <class Call, class T>
FLOATOMIC_FUNCTION bool sample_wins(const T* cell, const T& value, word_of<T>& seen) {
  using lanes = typename Call::primitives::lanes;
  constexpr int lanes_per_sample = 16;
  constexpr auto all = ~typename lanes::mask{0};
  // Values in no order mostly lose, and their reads would only have to wait for the sample's.
  const meeting<lanes> met{all, lanes::id()};
  T neighbours = met.read_from(met.id - 1, value);
  if (met.any(met.id > 0 && !change_by<Call, T>{value}(neighbours))) return false;

  bool wants_reads = false;
  if constexpr (is_scalar<T>) wants_reads = detail::is_nan(value);
  if (met.id % lanes_per_sample == 0) {
    wants_reads = detail::read_and_compare<Call>(cell, value, seen);
  }
  return !met.any(wants_reads);
}

// Whether the value loses; `seen` is then the word that it lost to. If it may win, `seen` is a
// recent word of the cell, except on scattered cells, where this lane may have read nothing.
template <class Call, class T>
FLOATOMIC_FUNCTION bool loses_to_read(const T* cell, const T& value, spread cells,
                                      word_of<T>& seen) {
  using P = typename Call::primitives;
  if constexpr (is_number<T> && !std::is_void_v<typename P::lanes>) {
    if (cells == spread::scattered && detail::sample_wins<Call>(cell, value, seen)) return false;
  }
  // Sorted lanes fold into so few updates that waiting gains nothing, even on one cell.
  const bool may_wait =
      !Call::settings::in_block && cells != spread::one_each && cells != spread::runs;
  typename P::backoff backoff;
  do {
    if (detail::read_and_compare<Call>(cell, value, seen)) return true;
  } while (may_wait && backoff.after_read(cell, sizeof(T)));
  return false;
}

}  // namespace floatomic::detail
