// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/plan/active_backend.hpp>

#include <stdexcept>

namespace floatomic::detail {

// What a sum has met besides finite numbers, and what went wrong in it.
enum sum_flag : unsigned {
  met_plus_infinity = 1,
  met_minus_infinity = 2,
  met_nan = met_plus_infinity | met_minus_infinity,
  overflowed = 4,
  too_many = 8,
  past_bound = 16,
  sum_errors = overflowed | too_many | past_bound
};

// What else has happened in an array of binned cells.
enum bin_status : unsigned { has_huge_terms = 128, has_shared_terms = 256 };

// In place of floatomic::mpi::ranks.
struct single_process {
  friend void share_errors(single_process /*ranks*/, word64* /*errors*/) {}
};

FLOATOMIC_FUNCTION const char* sum_error_text(unsigned flags) {
  if ((flags & past_bound) != 0)
    return "floatomic: a contribution to a reproducible sum is past the given bound";
  if ((flags & too_many) != 0) return "floatomic: too many contributions to a reproducible sum";
  return "floatomic: a reproducible sum of finite numbers overflows its type";
}

// Throws on the host, and stops the kernel on a GPU.
FLOATOMIC_FUNCTION void raise_sum_errors(word64 flags) {
  const auto errors = static_cast<unsigned>(flags & sum_errors);
#if defined(FLOATOMIC_PASS_HOST)
  if (errors != 0) throw std::overflow_error(sum_error_text(errors));
#else
  if (errors != 0) native_primitives::stop(sum_error_text(errors));
#endif
}

}  // namespace floatomic::detail
