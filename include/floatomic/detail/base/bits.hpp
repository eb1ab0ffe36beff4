// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/platform.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace floatomic::detail {

// The spelling that CUDA's intrinsics take.
using word64 = unsigned long long;

struct alignas(16) word128 {
  word64 low, high;

  friend FLOATOMIC_FUNCTION bool operator==(word128 a, word128 b) {
    return a.low == b.low && a.high == b.high;
  }
};

template <class T>
inline constexpr bool is_word_sized =
    sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16;

// clang-format off
template <std::size_t Bytes> struct word_with { using type = word128; };
template <> struct word_with<1> { using type = std::uint8_t; };
template <> struct word_with<2> { using type = std::uint16_t; };
template <> struct word_with<4> { using type = std::uint32_t; };
template <> struct word_with<8> { using type = word64; };
// clang-format on

// The unsigned word that holds all of a word-sized T.
template <class T>
using word_of = typename word_with<sizeof(T)>::type;

template <class Member, int Count>
struct pack {
  Member at[Count];
};

// row.at[which], with no index that is unknown at compile time: that would move the row to memory.
template <class Member, int Count>
FLOATOMIC_FUNCTION Member pick(const pack<Member, Count>& row, int which) {
  Member picked = row.at[0];
  for (int i = 1; i < Count; ++i) {
    const Member candidate = row.at[i];
    picked = which == i ? candidate : picked;
  }
  return picked;
}

// Overwrites the leading bytes of `to`, as many as both objects have. Both should be locals, as
// nvcc turns a memcpy of anything else into single bytes.
template <class To, class From>
FLOATOMIC_FUNCTION void copy_bytes(To& to, From from) {
  constexpr std::size_t size = sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From);
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), size);
}

#if defined(FLOATOMIC_ASSUMES_FINITE)
// For the reason that platform.hpp gives.
template <class T>
FLOATOMIC_FUNCTION void hide_bits(T& x) {
  word64 bits = 0;
  memcpy(&bits, &x, sizeof(x));
  FLOATOMIC_HIDE_BITS(bits);
  memcpy(&x, &bits, sizeof(x));
}
#endif

// Runs no constructor of To, which may be absent or host-only.
template <class To, class From>
FLOATOMIC_FUNCTION To from_bytes(const From& from) {
  union storage {
    char zeros[sizeof(To)];
    To value;
    FLOATOMIC_FUNCTION storage() : zeros{} {}
  } to;
  detail::copy_bytes(to.value, from);
#if defined(FLOATOMIC_ASSUMES_FINITE)
  if constexpr (sizeof(To) <= 8 && (std::is_floating_point_v<To> || std::is_floating_point_v<From>))
    detail::hide_bits(to.zeros);
#endif
  return to.value;
}

template <class T>
FLOATOMIC_FUNCTION word_of<T> to_word(const T& value) {
  return detail::from_bytes<word_of<T>>(value);
}

template <std::size_t Bytes, class T>
FLOATOMIC_FUNCTION bool is_aligned_to(const T* address) {
  return alignof(T) >= Bytes || reinterpret_cast<std::uintptr_t>(address) % Bytes == 0;
}

}  // namespace floatomic::detail
