// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/primitives.hpp>

// For a processor that no back end serves, such as an OpenMP offload target. It has no tag. A file
// that makes atomic calls only on the host still builds; one emitted for this processor does not.
#if defined(FLOATOMIC_PASS_UNKNOWN)
namespace floatomic::detail {

FLOATOMIC_ERROR_IF_EMITTED(
    "floatomic: no back end serves this processor; make atomic calls on the host, or in CUDA, "
    "HIP or SYCL kernels")
void no_back_end_serves_this_processor();

struct unknown_primitives : basic_primitives {
  static constexpr std::size_t narrowest_word = 1, widest_word = 16;

  template <class S, class Word>
  static FLOATOMIC_FUNCTION Word load(const Word* /*cell*/) {
    no_back_end_serves_this_processor();
    return {};
  }

  template <class S, class Word>
  static FLOATOMIC_FUNCTION Word compare_exchange(Word* cell, Word /*expected*/, Word /*desired*/) {
    return load<S>(cell);
  }

  static FLOATOMIC_FUNCTION void stop(const char* /*message*/) { __builtin_trap(); }
};

using native_primitives = unknown_primitives;

}  // namespace floatomic::detail
#endif
