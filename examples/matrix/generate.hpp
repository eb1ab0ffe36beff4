// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cstdint>

#include "matrix/sparse_matrix.hpp"

namespace matrix {

/// A real `size` by `size` matrix with values in [-1, 1), sorted by column and then by row, and the
/// same on every platform. Column `size / 2` is full, which makes it a hot spot for atomics; each
/// other column has `entries_per_column` entries, or `size` if that is fewer.
/// Throws std::invalid_argument for a negative argument or a matrix past the limits.
sparse_matrix generate_matrix(std::int32_t size, std::int32_t entries_per_column);

}  // namespace matrix
