// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <optional>
#include <string>

namespace column_stats {

extern const char* const usage;

struct options {
  std::optional<std::string> matrix_path, csv_path;
  bool single = false, reproducible = false, help = false;
};

// Throws std::invalid_argument. Options that start with --kokkos- are left to Kokkos.
options parse_options(int argc, char** argv);

}  // namespace column_stats
