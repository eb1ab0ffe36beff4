// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>

// Two's-complement integers of several words, lowest first. No loop here indexes by a run-time
// value, so a GPU keeps short ones in registers.
namespace floatomic::detail {

// Whether the sum of two signed words does not fit in one.
FLOATOMIC_FUNCTION bool wraps(word64 old, word64 added) {
  const word64 sum = old + added;
  return ((old ^ sum) & (added ^ sum)) >> 63 != 0;
}

// What the sum then lacks, in units of 2^64: 1 or -1, or else 0.
FLOATOMIC_FUNCTION word64 signed_carry(word64 old, word64 added) {
  return !detail::wraps(old, added) ? 0 : added >> 63 == 0 ? 1 : ~word64{0};
}

template <int Words>
struct wide {
  word64 at[Words];

  FLOATOMIC_FUNCTION bool is_negative() const { return at[Words - 1] >> 63 != 0; }

  FLOATOMIC_FUNCTION bool is_zero() const {
    word64 any = 0;
    for (const word64 word : at) any |= word;
    return any == 0;
  }

  // Whether so many bits hold it, with its sign.
  FLOATOMIC_FUNCTION bool fits_in(int bits) const {
    const word64 sign = is_negative() ? ~word64{0} : 0;
    word64 others = 0;
    for (int i = 0; i < Words; ++i) {
      const int below = bits - 1 - 64 * i;
      if (below < 64) others |= (at[i] ^ sign) >> (below > 0 ? below : 0);
    }
    return others == 0;
  }

  friend FLOATOMIC_FUNCTION wide operator+(wide a, const wide& b) {
    // Only in these ways do compilers find the add with carry, which takes half the instructions.
    // On the host, GCC would keep a 128-bit integer on the stack.
#if defined(FLOATOMIC_PASS_HOST)
    if constexpr (Words == 2) {
      a.at[1] += b.at[1] + word64{__builtin_add_overflow(a.at[0], b.at[0], &a.at[0])};
      return a;
    }
#elif defined(FLOATOMIC_HAS_INT128)
    if constexpr (Words == 2) {
      const __uint128_t sum =
          (__uint128_t{a.at[1]} << 64 | a.at[0]) + (__uint128_t{b.at[1]} << 64 | b.at[0]);
      return {{static_cast<word64>(sum), static_cast<word64>(sum >> 64)}};
    }
#endif
    word64 carry = 0;
    for (int i = 0; i < Words; ++i) {
      const word64 sum = a.at[i] + b.at[i];
      a.at[i] = sum + carry;
      carry = word64{sum < b.at[i]} + word64{a.at[i] < sum};
    }
    return a;
  }

  FLOATOMIC_FUNCTION wide negated_if(bool condition) const {
    // Without a branch, as a CPU cannot guess a sum's sign.
    const word64 one = condition ? 1 : 0;
    wide flipped;
    for (int i = 0; i < Words; ++i) flipped.at[i] = at[i] ^ (0 - one);
    return flipped + wide{{one}};
  }

  // The 64 bits from `position` up. Zeros lie below the number, and its sign above.
  FLOATOMIC_INLINED word64 bits_from(int position) const {
    const int word = position >> 6, shift = position & 63;
    const word64 low = word_at(word);
    return shift == 0 ? low : low >> shift | word_at(word + 1) << (64 - shift);
  }

  // Times 2^left, rounded down.
  template <int ResultWords>
  FLOATOMIC_INLINED wide<ResultWords> shifted(int left) const {
    wide<ResultWords> result;
    for (int i = 0; i < ResultWords; ++i) result.at[i] = bits_from(64 * i - left);
    return result;
  }

  // The 64 bits from the highest set one down, of which the last is also set if any below it is.
  // Gives the position of that highest bit, or -1.
  FLOATOMIC_INLINED int find_leading(word64& leading) const {
    word64 high = 0, next = 0, rest = 0, previous = 0, before_previous = 0;
    int first_bit = 0;
    for (int i = 0; i < Words; ++i) {
      if (at[i] != 0) high = at[i], next = previous, rest = before_previous, first_bit = 64 * i;
      before_previous |= previous;
      previous = at[i];
    }
    if (high == 0) return -1;
    const int zeros = leading_zeros(high);
    leading = high << zeros | next >> 1 >> (63 - zeros) | ((rest | next << zeros) != 0 ? 1 : 0);
    return first_bit + 63 - zeros;
  }

  FLOATOMIC_FUNCTION bool has_bits_below(int position) const {
    bool found = false;
    for (int i = 0; i < Words; ++i) {
      const int count = position - 64 * i;
      if (count > 0) found |= (count >= 64 ? at[i] : at[i] << (64 - count)) != 0;
    }
    return found;
  }

 private:
  FLOATOMIC_INLINED word64 word_at(int index) const {
    word64 word = index >= Words && is_negative() ? ~word64{0} : 0;
    for (int i = 0; i < Words; ++i) word = i == index ? at[i] : word;
    return word;
  }

  static FLOATOMIC_FUNCTION int leading_zeros(word64 x) {
#if defined(FLOATOMIC_PASS_NVIDIA)
    return __clzll(static_cast<long long>(x));
#else
    return __builtin_clzll(x);
#endif
  }
};

}  // namespace floatomic::detail
