// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace matrix {

/// The most rows, and the most columns. Callers allocate per column, however small the file is.
inline constexpr std::int32_t max_dimension = std::int32_t{1} << 27;
/// The most entries, with symmetry expanded, so that a 32-bit index reaches them all.
inline constexpr std::int32_t max_entries = std::numeric_limits<std::int32_t>::max();

/// A matrix as a list of entries, with symmetry expanded. A position may occur more than once.
struct sparse_matrix {
  std::int32_t rows = 0, columns = 0;
  bool is_complex = false;
  bool is_integer = false;  ///< The values are exact whole numbers, which nothing may round.
  std::vector<std::int32_t> row, column;  ///< Counted from 0.
  std::vector<double> real, imaginary;    ///< `imaginary` is empty unless `is_complex`.
};

}  // namespace matrix
