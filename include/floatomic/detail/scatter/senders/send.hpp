// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/direct.hpp>
#include <floatomic/detail/scatter/senders/tile_layout.hpp>

#if defined(FLOATOMIC_PASS_GPU)
#include <floatomic/detail/scatter/senders/tile.hpp>
#endif

#include <cstdint>
#include <type_traits>

// Chooses the sender for an add on a GPU. A new sender gets a branch in `send`.
namespace floatomic::detail {

template <class Number, class S>
class tile;  // The host is spared its header.

// The numbers that a tile takes a T for. `type` is void if it cannot hold one.
template <class T, class = void>
struct tile_numbers {
  using type = std::conditional_t<is_float_or_double<T>, T, void>;
  static constexpr int count = 1;
};
template <class T>
struct tile_numbers<T, std::enable_if_t<is_integer<T> && (sizeof(T) == 4 || sizeof(T) == 8)>> {
  using type = typename word_with<sizeof(T)>::type;
  static constexpr int count = 1;
};
template <class T>
struct tile_numbers<T, std::enable_if_t<add_op::kind_of<T> == kind::memberwise &&
                                        sub_op::kind_of<T> == kind::memberwise>> {
  static constexpr int count = member_count<T>;
  using type = std::conditional_t<is_float_or_double<member_of<T>> && count <= widest_row &&
                                      sizeof(T) == sizeof(members_of<T>),
                                  member_of<T>, void>;
};

template <class S, class Number, int Count>
__attribute__((noinline)) FLOATOMIC_FUNCTION void send_to_tile(std::uint32_t distance,
                                                               std::uint32_t offset,
                                                               pack<Number, Count> values) {
  tile<Number, S>(distance).add(offset, values);
}

// Adds a row of floats or doubles, or one cell of any type that a tile can hold. `tile` is the
// distance of the array's tile, or 0. A kernel may have dozens of adds, so each sender is one call.
// The choice is made here, where the compiler knows that it is the same in all lanes.
template <class S, class T, int Count>
FLOATOMIC_INLINED void send(T* array, std::int64_t offset, [[maybe_unused]] std::int64_t stride,
                            const pack<T, Count>& values, [[maybe_unused]] std::uint32_t tile) {
  if constexpr (active_primitives<S>::has_tiles) {
    constexpr std::uint32_t count = tile_numbers<T>::count;
    using numbers = pack<typename tile_numbers<T>::type, Count * count>;
    if (tile != 0)
      return detail::send_to_tile<S>(tile, static_cast<std::uint32_t>(offset) * count,
                                     detail::from_bytes<numbers>(values));
  }
  if constexpr (Count == 1) {
    detail::update<add_op, false, S>(array + offset, values.at[0]);
  } else {
    detail::add_row<S>(array + offset, stride, values);
  }
}

}  // namespace floatomic::detail
