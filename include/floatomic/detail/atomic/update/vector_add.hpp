// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>

#include <type_traits>

// Adds a struct's floats with vector instructions, which take two or four members to memory in one
// request. A vector must be aligned to its size, and a struct need not be, so each step takes the
// widest one that the address allows. Each member is atomic by itself; the vector as a whole is
// not.
namespace floatomic::detail {

// Adds Width members from First on, and leaves their old values in place of the operands.
template <class Call, int First, int Width, class Member, int Count>
FLOATOMIC_FUNCTION void add_one_vector(Member* cell, pack<Member, Count>& values) {
  using vector = std::conditional_t<Width == 1, Member, pack<Member, Width>>;
  vector part;
  memcpy(&part, values.at + First, sizeof(part));
  part = Call::primitives::template add<typename Call::settings, Call::returns>(
      reinterpret_cast<vector*>(cell + First), part);
  memcpy(values.at + First, &part, sizeof(part));
}

// The same for all members from First on, with vectors of at most Width.
template <class Call, int First = 0, int Width = 4, class Member, int Count>
FLOATOMIC_FUNCTION void add_in_vectors([[maybe_unused]] Member* cell,
                                       [[maybe_unused]] pack<Member, Count>& values) {
  if constexpr (First + Width <= Count) {
    if (Width == 1 || detail::is_aligned_to<Width * sizeof(Member)>(cell + First)) {
      detail::add_one_vector<Call, First, Width>(cell, values);
      detail::add_in_vectors<Call, First + Width>(cell, values);
      return;
    }
  }
  if constexpr (First < Count && Width > 1) {
    detail::add_in_vectors<Call, First, Width / 2>(cell, values);
  }
}

}  // namespace floatomic::detail
