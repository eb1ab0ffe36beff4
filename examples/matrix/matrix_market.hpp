// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <iosfwd>
#include <string>

#include "matrix/sparse_matrix.hpp"

namespace matrix {

/// Reads a Matrix Market coordinate file of any field and symmetry. A pattern's entries are 1, and
/// repeated positions stay separate entries. A file with a symmetry may store either triangle, but
/// not entries of both. Throws std::runtime_error: "PATH:LINE: cause", or "PATH: cause" if there
/// is no line to name.
sparse_matrix read_matrix_market(const std::string& path);

/// The same from a stream; `name` stands for it in error messages.
sparse_matrix read_matrix_market(std::istream& input, const std::string& name);

}  // namespace matrix
