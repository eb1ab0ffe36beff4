// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/update.hpp>
#include <floatomic/detail/scatter/senders/sending.hpp>

#include <cstdint>
#include <type_traits>

// The last step of every sender: one atomic on the array, with no look at the other lanes.
namespace floatomic::detail {

// Some AMD GPUs may use their float add and integer min and max only on coarse-grained memory
// (kokkos/memory_grain.hpp). A scatter target takes a View of any space that its kernel can reach,
// so it learns the grain only when the program runs. It updates under these settings if that turns
// out coarse. They are S itself wherever the promise would change no instruction.
template <class S, class Promised = typename S::template with<coarse_grained>>
using if_coarse = std::conditional_t<
    !S::template has<any_memory> &&
        can_issue<update_call<max_op, Promised, false>, instruction::max, int, region::global> !=
            can_issue<update_call<max_op, S, false>, instruction::max, int, region::global>,
    Promised, S>;

// A launch finds only arrays in global memory.
template <class Op, class S, class Number>
FLOATOMIC_INLINED void send_directly(Number* cell, Number value) {
  commit_in_global<update_call<Op, typename S::template with<direct>, false>>{}(cell, value);
}

FLOATOMIC_FUNCTION std::uint32_t low_word_of(const void* address) {
  return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(address));
}

// The cell with that low word, in the same array as `neighbour`.
template <class Number>
FLOATOMIC_FUNCTION Number* cell_near(void* neighbour, std::uint32_t low_word) {
  const auto bytes = static_cast<std::int32_t>(low_word - detail::low_word_of(neighbour));
  return reinterpret_cast<Number*>(static_cast<char*>(neighbour) + bytes);
}

// Where a sender's part of the scratch memory begins.
template <class S>
FLOATOMIC_INLINED std::uint32_t place_of_part(std::uint32_t distance) {
  return active_primitives<S>::scratch_end() - distance;
}

}  // namespace floatomic::detail
