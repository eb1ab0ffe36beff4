// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "matrix/matrix_market.hpp"

#include <cerrno>
#include <complex>
#include <cstring>
#include <fstream>
#include <locale>
#include <stdexcept>
#include <string_view>

#include "matrix/line_reader.hpp"

namespace matrix {
namespace {

enum class field_kind { real, integer, unsigned_integer, complex, pattern };
enum class symmetry_kind { general, symmetric, skew_symmetric, hermitian };

struct banner {
  field_kind field;
  symmetry_kind symmetry;
};

struct entry {
  std::int32_t row, column;
  std::complex<double> value;
};

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = std::tolower(c, std::locale::classic());
  return lower;
}

void read_signature(line_reader& lines) {
  constexpr std::string_view gzip_magic = "\x1F\x8B";
  if (!lines.next_line()) lines.fail("the file is empty");
  const std::string_view first = lines.word("banner");
  if (first.substr(0, gzip_magic.size()) == gzip_magic) {
    lines.fail("the file is compressed with gzip; unpack it first");
  }
  // printf("%%MatrixMarket") writes a single '%', so such files are common.
  const std::string signature = lower_case(first);
  if (signature != "%%matrixmarket" && signature != "%matrixmarket") {
    lines.fail("expected '%%MatrixMarket' in ASCII or UTF-8 text, found " + excerpt(first));
  }
}

void expect_keyword(line_reader& lines, const char* what, const std::string& supported) {
  const std::string word = lower_case(lines.word(what));
  if (word == supported) return;
  lines.fail(std::string(what) + ' ' + excerpt(word) + " is not supported, only '" + supported +
             '\'');
}

field_kind read_field(line_reader& lines) {
  const std::string word = lower_case(lines.word("field"));
  if (word == "real" || word == "double") return field_kind::real;
  if (word == "integer") return field_kind::integer;
  if (word == "unsigned-integer") return field_kind::unsigned_integer;  // SciPy writes this.
  if (word == "complex") return field_kind::complex;
  if (word == "pattern") return field_kind::pattern;
  lines.fail("field " + excerpt(word) +
             " is not real, double, integer, unsigned-integer, complex or pattern");
}

symmetry_kind read_symmetry(line_reader& lines) {
  const std::string word = lower_case(lines.word("symmetry"));
  if (word == "general") return symmetry_kind::general;
  if (word == "symmetric") return symmetry_kind::symmetric;
  if (word == "skew-symmetric") return symmetry_kind::skew_symmetric;
  if (word == "hermitian") return symmetry_kind::hermitian;
  lines.fail("symmetry " + excerpt(word) +
             " is not general, symmetric, skew-symmetric or hermitian");
}

banner read_banner(line_reader& lines) {
  read_signature(lines);
  expect_keyword(lines, "object", "matrix");
  expect_keyword(lines, "format", "coordinate");
  const banner kind{read_field(lines), read_symmetry(lines)};
  lines.expect_end_of_line();
  if (kind.field == field_kind::unsigned_integer &&
      kind.symmetry == symmetry_kind::skew_symmetric) {
    lines.fail("a skew-symmetric matrix has negative values, but the field is 'unsigned-integer'");
  }
  return kind;
}

std::complex<double> read_value(line_reader& lines, field_kind field) {
  if (field == field_kind::pattern) return 1;
  if (field == field_kind::complex) return {lines.real("real part"), lines.real("imaginary part")};
  if (field == field_kind::real) return lines.real("value");
  const double value = lines.whole_number("value");
  if (field == field_kind::unsigned_integer && value < 0) {
    lines.fail("the value is negative, but the field is 'unsigned-integer'");
  }
  return value;
}

entry read_entry(line_reader& lines, field_kind field, const sparse_matrix& matrix) {
  const entry stored{lines.integer("row", 1, matrix.rows) - 1,
                     lines.integer("column", 1, matrix.columns) - 1, read_value(lines, field)};
  lines.expect_end_of_line();
  return stored;
}

void check_diagonal(const line_reader& lines, symmetry_kind symmetry, std::complex<double> value) {
  if (symmetry == symmetry_kind::skew_symmetric && value != 0.0) {
    lines.fail("the diagonal of a skew-symmetric matrix must be zero");
  }
  if (symmetry == symmetry_kind::hermitian && value.imag() != 0) {
    lines.fail("the diagonal of a hermitian matrix must be real");
  }
}

entry mirror_image(const entry& stored, symmetry_kind symmetry) {
  entry image{stored.column, stored.row, stored.value};
  if (symmetry == symmetry_kind::skew_symmetric) image.value = -stored.value;
  if (symmetry == symmetry_kind::hermitian) image.value = std::conj(stored.value);
  return image;
}

void append(const line_reader& lines, const entry& added, sparse_matrix& matrix) {
  if (matrix.row.size() == std::size_t{max_entries}) {
    lines.fail("more than " + std::to_string(max_entries) + " entries with symmetry expanded");
  }
  matrix.row.push_back(added.row);
  matrix.column.push_back(added.column);
  matrix.real.push_back(added.value.real());
  if (matrix.is_complex) matrix.imaginary.push_back(added.value.imag());
}

// Reserves nothing: `declared` is only the file's claim.
void read_entries(line_reader& lines, banner kind, std::int32_t declared, sparse_matrix& matrix) {
  bool has_lower = false, has_upper = false;
  for (std::int32_t count = 0; count < declared; ++count) {
    if (!lines.next_data_line()) {
      lines.fail("the file ends after " + std::to_string(count) + " of " +
                 std::to_string(declared) + " entries");
    }
    const entry stored = read_entry(lines, kind.field, matrix);
    append(lines, stored, matrix);
    if (stored.row == stored.column) {
      check_diagonal(lines, kind.symmetry, stored.value);
    } else if (kind.symmetry != symmetry_kind::general) {
      (stored.row > stored.column ? has_lower : has_upper) = true;
      // Mirroring a matrix that is stored in full would count its entries twice.
      if (has_lower && has_upper) {
        lines.fail(
            "entries on both sides of the diagonal; store one triangle or declare 'general'");
      }
      append(lines, mirror_image(stored, kind.symmetry), matrix);
    }
  }
  if (lines.next_data_line()) {
    lines.fail("more entries than the " + std::to_string(declared) + " declared");
  }
}

}  // namespace

sparse_matrix read_matrix_market(std::istream& input, const std::string& name) {
  line_reader lines(input, name);
  const banner kind = read_banner(lines);

  if (!lines.next_data_line()) lines.fail("the file ends before the size line");
  sparse_matrix matrix;
  matrix.is_complex = kind.field == field_kind::complex;
  matrix.is_integer =
      kind.field == field_kind::integer || kind.field == field_kind::unsigned_integer;
  matrix.rows = lines.integer("row count", 0, max_dimension);
  matrix.columns = lines.integer("column count", 0, max_dimension);
  const std::int32_t declared = lines.integer("entry count", 0, max_entries);
  lines.expect_end_of_line();
  if (kind.symmetry != symmetry_kind::general && matrix.rows != matrix.columns) {
    lines.fail("the matrix must be square unless its symmetry is 'general'");
  }

  read_entries(lines, kind, declared, matrix);
  return matrix;
}

sparse_matrix read_matrix_market(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(path + ": cannot open: " + std::strerror(errno));
  return read_matrix_market(file, path);
}

}  // namespace matrix
