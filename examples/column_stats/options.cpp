// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "column_stats/options.hpp"

#include <filesystem>
#include <stdexcept>

namespace column_stats {

const char* const usage =
    "usage: column_stats [FILE.mtx] [--csv OUT] [--single] [--reproducible]\n"
    "  FILE.mtx        a Matrix Market coordinate file; without one, a matrix is generated\n"
    "  --csv OUT       write each column's statistics to OUT\n"
    "  --single        compute in float\n"
    "  --reproducible  sums with the same bits in every order and on every processor\n";

options parse_options(int argc, char** argv) {
  options result;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    const auto starts_with = [&](const char* prefix) { return word.rfind(prefix, 0) == 0; };
    if (word == "--single") {
      result.single = true;
    } else if (word == "--reproducible") {
      result.reproducible = true;
    } else if (word == "--help" || word == "-h") {
      result.help = true;
    } else if (word == "--csv") {
      ++i;
      if (i == argc || argv[i][0] == '-') throw std::invalid_argument("--csv needs a file name");
      result.csv_path = argv[i];
    } else if (starts_with("--csv=")) {
      result.csv_path = word.substr(word.find('=') + 1);
    } else if (starts_with("-")) {
      if (!starts_with("--kokkos-")) throw std::invalid_argument("unknown option " + word);
    } else if (result.matrix_path) {
      throw std::invalid_argument("more than one matrix: " + *result.matrix_path + " and " + word);
    } else {
      result.matrix_path = word;
    }
  }
  std::error_code missing;
  if (result.matrix_path && result.csv_path &&
      std::filesystem::equivalent(*result.matrix_path, *result.csv_path, missing)) {
    throw std::invalid_argument("--csv would overwrite the matrix " + *result.matrix_path);
  }
  return result;
}

}  // namespace column_stats
