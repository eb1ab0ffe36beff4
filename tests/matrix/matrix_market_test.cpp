// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "matrix/matrix_market.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "matrix/generate.hpp"
#include "matrix/line_reader.hpp"

namespace {

using matrix::sparse_matrix;

std::string file_text(const std::string& field_and_symmetry, const std::string& body) {
  return "%%MatrixMarket matrix coordinate " + field_and_symmetry + '\n' + body;
}

std::string general(const std::string& body) { return file_text("real general", body); }

sparse_matrix read_text(const std::string& text) {
  std::istringstream input(text);
  return matrix::read_matrix_market(input, "m");
}

double value_of(const std::string& number) {
  return read_text(general("1 1 1\n1 1 " + number)).real.at(0);
}

// "ROWSxCOLUMNS", then " ROW,COLUMN=VALUE" for each entry.
std::string describe(const sparse_matrix& m) {
  EXPECT_EQ(m.imaginary.size(), m.is_complex ? m.real.size() : 0);
  std::ostringstream text;
  text << m.rows << 'x' << m.columns;
  for (std::size_t i = 0; i < m.real.size(); ++i) {
    text << ' ' << m.row.at(i) << ',' << m.column.at(i) << '=' << m.real[i];
    if (m.is_complex) text << std::showpos << m.imaginary.at(i) << std::noshowpos << 'i';
  }
  return text.str();
}

// The matrix that `read` makes of `source`, or its error message.
std::string outcome(const std::string& source,
                    sparse_matrix (*read)(const std::string&) = read_text) {
  try {
    return describe(read(source));
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

void expect_outcomes(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, expected] : cases) EXPECT_EQ(outcome(text), expected);
}

TEST(MatrixMarket, ReadsEveryField) {
  expect_outcomes({
      {general("2 3 2\n1 3 1.5\n2 1 -2\n"), "2x3 0,2=1.5 1,0=-2"},
      {file_text("double general", "1 1 1\n1 1 0.25\n"), "1x1 0,0=0.25"},
      {file_text("integer general", "1 1 1\n1 1 -7\n"), "1x1 0,0=-7"},
      {file_text("unsigned-integer symmetric", "2 2 1\n2 1 7\n"), "2x2 1,0=7 0,1=7"},
      {file_text("complex general", "1 2 1\n1 2 3 -4\n"), "1x2 0,1=3-4i"},
      {file_text("pattern general", "2 2 1\n2 1\n"), "2x2 1,0=1"},
  });
}

TEST(MatrixMarket, ExpandsEverySymmetryFromEitherTriangle) {
  expect_outcomes({
      {file_text("real symmetric", "2 2 2\n1 1 5\n2 1 3\n"), "2x2 0,0=5 1,0=3 0,1=3"},
      {file_text("pattern symmetric", "2 2 1\n1 2\n"), "2x2 0,1=1 1,0=1"},
      {file_text("complex symmetric", "2 2 1\n2 1 3 4\n"), "2x2 1,0=3+4i 0,1=3+4i"},
      {file_text("real skew-symmetric", "2 2 2\n1 1 0\n2 1 3\n"), "2x2 0,0=0 1,0=3 0,1=-3"},
      {file_text("complex skew-symmetric", "2 2 1\n2 1 3 4\n"), "2x2 1,0=3+4i 0,1=-3-4i"},
      {file_text("complex hermitian", "2 2 2\n1 1 5 0\n2 1 3 4\n"),
       "2x2 0,0=5+0i 1,0=3+4i 0,1=3-4i"},
  });
}

TEST(MatrixMarket, KeepsDuplicatesAndAllowsNoEntries) {
  expect_outcomes({
      {general("1 1 2\n1 1 2\n1 1 3\n"), "1x1 0,0=2 0,0=3"},
      {general("0 0 0\n"), "0x0"},
      {general("134217728 134217728 0\n"), "134217728x134217728"},
  });
}

TEST(MatrixMarket, ReadsUntidyFilesLikeCleanOnes) {
  for (const std::string& text : {
           file_text("real general\r", "2 2 2\r\n1 1 1.5\r\n2 2 -2\r\n"),
           file_text("real general\r2 2 2\r1 1 1.5\r2 2 -2\r", ""),
           "\xEF\xBB\xBF" + general("2 2 2\n1 1 1.5\n2 2 -2"),
           general("2 2 2\n1\u00A01\u00A0\u00A01.5\n\u00A02 2 -2\u00A0\n"),
           "\n" + general("%\n\n 2\t2  2 \n\t1 1 1.5\t\n \n% note\n+2 02 -2 % note\n\n% end"),
           std::string("%matrixmarket MATRIX Coordinate REAL General \n2 2 2\n1 1 1.5\n2 2 -2\n"),
       }) {
    EXPECT_EQ(outcome(text), "2x2 0,0=1.5 1,1=-2") << text;
  }
}

TEST(MatrixMarket, ReadsEverySpellingOfANumber) {
  using limits = std::numeric_limits<double>;
  EXPECT_EQ(value_of("+.5"), 0.5);
  EXPECT_EQ(value_of("5.E+1"), 50);
  EXPECT_EQ(value_of("+1.25D+02"), 125);
  EXPECT_EQ(value_of("-1d-1"), -0.1);
  EXPECT_EQ(value_of("0.30000000000000004"), 0.30000000000000004);
  EXPECT_EQ(value_of("1.7976931348623157e308"), limits::max());
  EXPECT_EQ(value_of("4.9e-324"), limits::denorm_min());
  EXPECT_EQ(value_of("+Inf"), limits::infinity());
  EXPECT_EQ(value_of("-infinity"), -limits::infinity());
  EXPECT_TRUE(std::isnan(value_of("NaN")));
  EXPECT_EQ(value_of("1e-99999"), 0);
  EXPECT_TRUE(std::signbit(value_of("-1D-400")));
  EXPECT_TRUE(std::signbit(value_of("-0")));
}

TEST(MatrixMarket, RefusesBadBanners) {
  expect_outcomes({
      {"", "m: the file is empty"},
      {"\x1F\x8B\x08", "m:1: the file is compressed with gzip; unpack it first"},
      {"2 2 0\n", "m:1: expected '%%MatrixMarket' in ASCII or UTF-8 text, found '2'"},
      {"%%MatrixMarket vector", "m:1: object 'vector' is not supported, only 'matrix'"},
      {"%%MatrixMarket matrix array real general\n1 1\n1\n",
       "m:1: format 'array' is not supported, only 'coordinate'"},
      {file_text("text general", ""),
       "m:1: field 'text' is not real, double, integer, unsigned-integer, complex or pattern"},
      {file_text("real skew", ""),
       "m:1: symmetry 'skew' is not general, symmetric, skew-symmetric or hermitian"},
      {file_text("real", ""), "m:1: missing symmetry"},
      {file_text("real general symmetric", ""),
       "m:1: unexpected 'symmetric' at the end of the line"},
  });
}

TEST(MatrixMarket, RefusesBadSizes) {
  expect_outcomes({
      {general("% note\n"), "m:2: the file ends before the size line"},
      {general("2 2\n"), "m:2: missing entry count"},
      {general("2 2 0 0\n"), "m:2: unexpected '0' at the end of the line"},
      {general("-2 2 0\n"), "m:2: row count '-2' is out of range (0 to 134217728)"},
      {general("2 134217729 0\n"),
       "m:2: column count '134217729' is out of range (0 to 134217728)"},
      {general("2 2 1000000000000000\n"),
       "m:2: entry count '1000000000000000' is out of range (0 to 2147483647)"},
      {general("2 2 2147483647\n1 1 1\n"), "m:3: the file ends after 1 of 2147483647 entries"},
      {general("2 2 1\r\n1 1 1\r\n\r\n2 2 1\r\n"), "m:5: more entries than the 1 declared"},
  });
}

TEST(MatrixMarket, RefusesBadEntries) {
  const std::string start = general("2 3 1\n");
  expect_outcomes({
      {start + "0 1 1", "m:3: row '0' is out of range (1 to 2)"},
      {start + "3 1 1", "m:3: row '3' is out of range (1 to 2)"},
      {start + "1 4 1", "m:3: column '4' is out of range (1 to 3)"},
      {start + "1 1.5", "m:3: column '1.5' is not an integer"},
      {start + "1 1", "m:3: missing value"},
      {start + "1 1 1 2", "m:3: unexpected '2' at the end of the line"},
      {start + "1 1 50%", "m:3: value '50%' is not a number"},
      {start + "1 1 1.5e", "m:3: value '1.5e' is not a number"},
      {start + "1 1 +-1", "m:3: value '+-1' is not a number"},
      {start + "1 1 1,5", "m:3: value '1,5' is not a number; use a decimal point and no commas"},
      {start + "1 1 -1e309", "m:3: value '-1e309' overflows a double"},
      {file_text("complex general", "1 1 1\n1 1 1"), "m:3: missing imaginary part"},
      {file_text("unsigned-integer general", "1 1 1\n1 1 -1"),
       "m:3: the value is negative, but the field is 'unsigned-integer'"},
  });
}

std::string one_integer(const std::string& number) {
  return file_text("integer general", "1 1 1\n1 1 " + number);
}

TEST(MatrixMarket, ReadsEveryIntegerThatADoubleHolds) {
  for (const auto& [text, value] :
       std::vector<std::pair<std::string, double>>{{"9007199254740992", 0x1p53},
                                                   {"-9007199254740994", -0x1p53 - 2},
                                                   {"18446744073709551616", 0x1p64},
                                                   {"+0120.00", 120},
                                                   {"1.2D+02", 120},
                                                   {"-0", 0},
                                                   {"1e22", 1e22}}) {
    EXPECT_EQ(read_text(one_integer(text)).real.at(0), value) << text;
  }
}

TEST(MatrixMarket, RefusesOtherValuesInAnIntegerField) {
  for (const std::string text :
       {"9007199254740993", "-9007199254740993", "9.007199254740993e15", "18446744073709551615",
        "1e23", "1.00000000000000000001", "1e-999"}) {
    EXPECT_EQ(outcome(one_integer(text)), "m:3: value '" + text +
                                              "' is not an integer that a double holds exactly; "
                                              "declare the field 'real' to have it rounded");
  }
  for (const std::string text : {"1.5", "inf", "nan"}) {
    EXPECT_EQ(outcome(one_integer(text)), "m:3: value '" + text + "' is not a whole number");
  }
}

TEST(MatrixMarket, RefusesFilesThatContradictTheirSymmetry) {
  expect_outcomes({
      {file_text("real symmetric", "2 3 0\n"),
       "m:2: the matrix must be square unless its symmetry is 'general'"},
      {file_text("real symmetric", "2 2 2\n2 1 3\n1 2 3\n"),
       "m:4: entries on both sides of the diagonal; store one triangle or declare 'general'"},
      {file_text("unsigned-integer skew-symmetric", "2 2 1\n2 1 3\n"),
       "m:1: a skew-symmetric matrix has negative values, but the field is 'unsigned-integer'"},
      {file_text("real skew-symmetric", "2 2 1\n1 1 3\n"),
       "m:3: the diagonal of a skew-symmetric matrix must be zero"},
      {file_text("complex hermitian", "2 2 1\n1 1 3 4\n"),
       "m:3: the diagonal of a hermitian matrix must be real"},
  });
}

TEST(MatrixMarket, KeepsMessagesShortAndPrintable) {
  expect_outcomes({
      {general("\x1B\xFF" + std::string(99, 'x')),
       "m:2: row count '??" + std::string(30, 'x') + "...' is not an integer"},
      {std::string(matrix::max_line_length + 1, '\0'),
       "m:1: the line is longer than 1048576 bytes"},
  });
}

TEST(MatrixMarket, ReadsAPathOrSaysWhyNot) {
  // In the working directory, so that the tests of two builds can run at once.
  const std::string path = "matrix_market_test.mtx";
  std::ofstream(path) << general("1 1 1\n1 1 2\n");
  EXPECT_EQ(outcome(path, matrix::read_matrix_market), "1x1 0,0=2");
  std::remove(path.c_str());
  EXPECT_EQ(outcome(path, matrix::read_matrix_market),
            path + ": cannot open: No such file or directory");
  EXPECT_EQ(outcome(".", matrix::read_matrix_market), ".: cannot read: Is a directory");
}

TEST(GenerateMatrix, IsSortedWithOneHotColumnAndMixedSigns) {
  const sparse_matrix m = matrix::generate_matrix(100, 7);
  ASSERT_EQ(m.real.size(), 99U * 7 + 100);
  EXPECT_EQ(std::count(m.column.begin(), m.column.end(), 50), 100);
  EXPECT_LT(*std::max_element(m.row.begin(), m.row.end()), 100);
  for (std::size_t i = 1; i < m.real.size(); ++i) {
    ASSERT_LT(std::pair(m.column[i - 1], m.row[i - 1]), std::pair(m.column[i], m.row[i]));
  }
  EXPECT_NEAR(*std::min_element(m.real.begin(), m.real.end()), -1, 0.05);
  EXPECT_NEAR(*std::max_element(m.real.begin(), m.real.end()), 1, 0.05);
}

TEST(GenerateMatrix, IsTheSameEverywhere) {
  EXPECT_EQ(describe(matrix::generate_matrix(3, 1)),
            "3x3 2,0=-0.499039 0,1=0.893336 1,1=-0.190196 2,1=-0.954575 0,2=-0.310659");
}

TEST(GenerateMatrix, KeepsToItsLimits) {
  EXPECT_EQ(describe(matrix::generate_matrix(0, 5)), "0x0");
  EXPECT_EQ(matrix::generate_matrix(3, 5).real.size(), 9U);
  EXPECT_THROW(matrix::generate_matrix(-1, 1), std::invalid_argument);
  EXPECT_THROW(matrix::generate_matrix(1, -1), std::invalid_argument);
  EXPECT_THROW(matrix::generate_matrix(matrix::max_dimension + 1, 1), std::invalid_argument);
  EXPECT_THROW(matrix::generate_matrix(1 << 20, 1 << 20), std::invalid_argument);
}

}  // namespace
