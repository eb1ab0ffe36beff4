// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

namespace matrix {

/// Keeps a file that is not text from being loaded whole as one line.
inline constexpr std::size_t max_line_length = std::size_t{1} << 20;

/// Reads text as lines of blank-separated words and numbers, and reports errors with their line.
/// `what` names the expected item in those errors.
class line_reader {
 public:
  line_reader(std::istream& input, std::string name);

  /// Moves to the next line that is not blank; false at the end of the input.
  bool next_line();
  /// The same, but also skips comments, which start with '%'.
  bool next_data_line();

  std::string_view word(const char* what);
  std::int32_t integer(const char* what, std::int32_t lowest, std::int32_t highest);
  double real(const char* what);
  /// In any spelling of a real. Fails unless a double holds it exactly.
  double whole_number(const char* what);
  /// Fails unless the rest of the line is blank or a comment.
  void expect_end_of_line();

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  double to_real(const char* what, std::string_view text) const;
  bool load_line();
  bool has_data() const;
  void skip_blanks();

  std::streambuf& input_;
  std::string name_;
  std::int64_t line_number_ = 0;
  std::string line_;
  std::size_t position_ = 0;
};

/// A short, printable piece of `text` in quotes, for an error message.
std::string excerpt(std::string_view text);

}  // namespace matrix
