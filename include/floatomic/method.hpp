// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/platform.hpp>

namespace floatomic {

/// What changes the cell.
enum class technique {
  unavailable,    ///< On this processor the call takes Kokkos' lock, or does not build.
  cas_loop,       ///< Compare-and-swap until it succeeds.
  integer_order,  ///< One integer min or max on the float's bits.
  native_add,     ///< The processor's add.
  vector_add,     ///< One add for several members.
  plain,          ///< No atomic instruction: thread_scope.
  native          ///< The processor's instruction for an operation other than add.
};

/// How a call is carried out on an aligned cell in global memory.
struct method {
  technique uses;
  bool per_member;   ///< The members of a struct may change one by one.
  bool reads_first;  ///< A min or max that cannot win ends as a read.
  bool folds_lanes;  ///< Lanes of a warp that hit one cell share one update.
};

/// The call that `method_of` and `is_supported` describe. A `fetch_` name covers both returning
/// forms, and `add` and `sub` cover inc and dec.
// clang-format off
enum class operation {
  add, sub, min, max,
  fetch_add, fetch_sub, fetch_min, fetch_max,
  mul, div, mod, bit_and, bit_or, bit_xor, nand, lshift, rshift,
  fetch_mul, fetch_div, fetch_mod, fetch_and, fetch_or, fetch_xor, fetch_nand, fetch_lshift, fetch_rshift,
  exchange,         ///< Loads and stores build where it does.
  compare_exchange  ///< atomic_fetch_update builds where it does.
};
// clang-format on

FLOATOMIC_FUNCTION constexpr const char* name_of(technique t) {
  switch (t) {
    case technique::cas_loop: return "CAS loop";
    case technique::integer_order: return "integer order";
    case technique::native_add: return "native add";
    case technique::vector_add: return "vector add";
    case technique::plain: return "plain code";
    case technique::native: return "native";
    default: return "unavailable";
  }
}

}  // namespace floatomic
