// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/platform.hpp>

namespace floatomic {

/// What changes the cell, slowest first.
enum class technique {
  unavailable,    ///< The call would not build for this processor.
  cas_loop,       ///< Compare-and-swap until it succeeds.
  integer_order,  ///< One integer min or max on the float's bits.
  native_add,     ///< The processor's floating-point add.
  vector_add,     ///< One add for several members.
  plain           ///< No atomic instruction: thread_scope.
};

/// How a call is carried out on an aligned cell in global memory.
struct method {
  technique uses;
  bool per_member;   ///< The members of a struct may change one by one.
  bool reads_first;  ///< A min or max that cannot win ends as a read.
  bool folds_lanes;  ///< Lanes of a warp that hit one cell share one update.
};

/// The call that `method_of` describes. A `fetch_` name covers both returning forms.
enum class operation { add, sub, min, max, fetch_add, fetch_sub, fetch_min, fetch_max };

FLOATOMIC_FUNCTION constexpr const char* name_of(technique t) {
  switch (t) {
    case technique::cas_loop: return "CAS loop";
    case technique::integer_order: return "integer order";
    case technique::native_add: return "native add";
    case technique::vector_add: return "vector add";
    case technique::plain: return "plain code";
    default: return "unavailable";
  }
}

}  // namespace floatomic
