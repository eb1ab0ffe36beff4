// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "matrix/generate.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>
#include <string>

namespace matrix {
namespace {

// The standard fixes an engine's output but not a distribution's, so these use the raw bits.
double random_value(std::mt19937_64& engine) {
  return static_cast<double>(engine() >> 11) * 0x1p-52 - 1;
}

// One row from each of `bands` ranges keeps a column's rows distinct and sorted.
std::int32_t random_row(std::mt19937_64& engine, std::int64_t rows, std::int64_t band,
                        std::int64_t bands) {
  const std::int64_t first = rows * band / bands, end = rows * (band + 1) / bands;
  return static_cast<std::int32_t>(first +
                                   static_cast<std::int64_t>(engine() >> 1) % (end - first));
}

}  // namespace

sparse_matrix generate_matrix(std::int32_t size, std::int32_t entries_per_column) {
  const std::int32_t usual_count = std::min(entries_per_column, size);
  const std::int64_t total = (std::int64_t{size} - 1) * usual_count + size;
  if (usual_count < 0 || size > max_dimension || total > max_entries) {
    throw std::invalid_argument("cannot generate " + std::to_string(size) + " columns of " +
                                std::to_string(entries_per_column) +
                                " entries: the limits are 0 to " + std::to_string(max_dimension) +
                                " columns and " + std::to_string(max_entries) + " entries in all");
  }

  sparse_matrix matrix;
  matrix.rows = matrix.columns = size;
  matrix.row.reserve(static_cast<std::size_t>(total));
  matrix.column.reserve(static_cast<std::size_t>(total));
  matrix.real.reserve(static_cast<std::size_t>(total));
  std::mt19937_64 engine(std::mt19937_64::default_seed);
  for (std::int32_t column = 0; column < size; ++column) {
    const std::int32_t count = column == size / 2 ? size : usual_count;
    for (std::int32_t band = 0; band < count; ++band) {
      matrix.row.push_back(random_row(engine, size, band, count));
      matrix.column.push_back(column);
      matrix.real.push_back(random_value(engine));
    }
  }
  return matrix;
}

}  // namespace matrix
