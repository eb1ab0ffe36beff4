// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/meaning/float_format.hpp>
#include <floatomic/detail/update/whole_value.hpp>

#include <type_traits>

// Most calls of a min or max cannot win, and a read is much cheaper than an update.
namespace floatomic::detail {

template <class Lanes>
FLOATOMIC_FUNCTION spread survey([[maybe_unused]] const void* cell) {
  if constexpr (!std::is_void_v<Lanes>) {
    if constexpr (Lanes::matches) return Lanes::survey(cell);
  }
  return spread::unknown;
}

// Reads of scattered cells miss the cache, and nearly double the cost of updates that win. So a few
// lanes of a full warp read for all: if they win, the others probably do too, unless one objects.
// The vote waits for every lane. Only a survey's answer may lead here, as all lanes share it.
template <class Lanes, class Loses>
FLOATOMIC_FUNCTION bool sample_wins(bool objects, Loses loses) {
  constexpr int lanes_per_sample = 16;
  if (Lanes::id() % lanes_per_sample == 0) objects = loses();
  return Lanes::ballot(~typename Lanes::mask{0}, objects) == 0;
}

// Whether `change` would leave the cell as it is; `seen` is then its word. An older value is a
// worse one, so it can only make us write. On scattered cells a likely winner may read nothing and
// leave `seen` as it was; a NaN always reads.
template <class P, class S, class T, class Change>
FLOATOMIC_FUNCTION bool loses_to_read(const T* cell, [[maybe_unused]] const T& value, Change change,
                                      spread cells, word_of<T>& seen) {
  const auto loses = [&] {
    seen = detail::load_cached_word<P, S>(cell);
    T copy = detail::from_bytes<T>(seen);
    return !change(copy);
  };
  if constexpr (is_scalar<T> && !std::is_void_v<typename P::lanes>) {
    if (cells == spread::scattered &&
        detail::sample_wins<typename P::lanes>(detail::is_nan(value), loses)) {
      return false;
    }
  }
  // Sorted lanes fold into so few updates that waiting gains nothing, even on one cell.
  const bool may_wait = !S::in_block && cells != spread::one_each && cells != spread::runs;
  typename P::backoff backoff;
  do {
    if (loses()) return true;
  } while (may_wait && backoff.after_read(cell, sizeof(T)));
  return false;
}

}  // namespace floatomic::detail
