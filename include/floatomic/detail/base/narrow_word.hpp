// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>
#include <floatomic/detail/base/settings.hpp>

#include <cstdint>

// A GPU has no atomic instruction for one byte, and not always for two. These functions work on the
// aligned 32-bit word around the cell, and write its other bytes back as they found them. A CAS is
// repeated if only a neighbour changed, so neighbours contend with each other, but lose nothing.
// P is the primitives of a little-endian processor.
namespace floatomic::detail {

template <class Narrow>
FLOATOMIC_FUNCTION unsigned offset_in_word(const Narrow* cell) {
  return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(cell) % 4);
}

template <class Narrow>
FLOATOMIC_FUNCTION std::uint32_t* enclosing_word(const Narrow* cell) {
  auto* const bytes = reinterpret_cast<char*>(const_cast<Narrow*>(cell));
  return reinterpret_cast<std::uint32_t*>(bytes - detail::offset_in_word(cell));
}

template <class P, class S, class Narrow>
FLOATOMIC_FUNCTION Narrow load_narrow(const Narrow* cell) {
  const std::uint32_t word = P::template load<S>(detail::enclosing_word(cell));
  return static_cast<Narrow>(word >> 8 * detail::offset_in_word(cell));
}

// Returns what it found in the cell.
template <class P, class S, class Narrow>
FLOATOMIC_FUNCTION Narrow compare_exchange_narrow(Narrow* cell, Narrow expected, Narrow desired) {
  std::uint32_t* const word = detail::enclosing_word(cell);
  const unsigned shift = 8 * detail::offset_in_word(cell);
  const std::uint32_t own_bits = ((1U << 8 * sizeof(Narrow)) - 1) << shift;
  std::uint32_t found = P::template load<typename S::template with<relaxed>>(word), guess;
  do {
    const std::uint32_t neighbours = found & ~own_bits;
    guess = neighbours | std::uint32_t{expected} << shift;
    found =
        P::template compare_exchange<S>(word, guess, neighbours | std::uint32_t{desired} << shift);
  } while (found != guess && ((found ^ guess) & own_bits) == 0);
  return static_cast<Narrow>(found >> shift);
}

}  // namespace floatomic::detail
