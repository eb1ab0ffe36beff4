// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "matrix/line_reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <istream>
#include <limits>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace matrix {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view no_break_space = "\xC2\xA0";  // In text pasted from a web page.
constexpr std::size_t max_excerpt_length = 32;

bool is_blank(char c) { return c == ' ' || c == '\t'; }

// std::from_chars, but it allows a leading '+' and must use up the text.
template <class Number>
std::errc parse(std::string_view text, Number& value) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return stop == text.data() + text.size() ? error : std::errc::invalid_argument;
}

// The slower way, for Fortran's 1.0D+00 and for numbers too small for a normal double.
std::errc parse_unusual_real(std::string text, double& value) {
  if (const auto exponent = text.find_first_of("dD"); exponent != std::string::npos) {
    text[exponent] = 'e';
  }
  const std::errc error = parse(text, value);
  if (error != std::errc::result_out_of_range) return error;
  // from_chars does not tell underflow from overflow; a stream gives the nearest double.
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  stream >> value;
  return std::abs(value) < 1 ? std::errc{} : error;
}

// From the first digit that is not 0 to the last, with no point or exponent: "-0.0120e5" gives
// "12".
std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eEdD")));
  digits.erase(digits.find_last_not_of("+-.0") + 1);
  digits.erase(0, digits.find_first_not_of("+-.0"));
  digits.erase(std::remove(digits.begin(), digits.end(), '.'), digits.end());
  return digits;
}

}  // namespace

line_reader::line_reader(std::istream& input, std::string name)
    : input_(*input.rdbuf()), name_(std::move(name)) {}

bool line_reader::next_line() {
  while (load_line()) {
    skip_blanks();
    if (position_ < line_.size()) return true;
  }
  return false;
}

bool line_reader::next_data_line() {
  while (next_line()) {
    if (has_data()) return true;
  }
  return false;
}

std::string_view line_reader::word(const char* what) {
  if (position_ == line_.size()) fail(std::string("missing ") + what);
  const std::size_t start = position_;
  while (position_ < line_.size() && !is_blank(line_[position_])) ++position_;
  const std::string_view text(line_.data() + start, position_ - start);
  skip_blanks();
  return text;
}

std::int32_t line_reader::integer(const char* what, std::int32_t lowest, std::int32_t highest) {
  const std::string_view text = word(what);
  std::int32_t value = 0;
  const std::errc error = parse(text, value);
  if (error == std::errc{} && lowest <= value && value <= highest) return value;
  const std::string subject = std::string(what) + ' ' + excerpt(text);
  if (error == std::errc::invalid_argument) fail(subject + " is not an integer");
  fail(subject + " is out of range (" + std::to_string(lowest) + " to " + std::to_string(highest) +
       ')');
}

double line_reader::real(const char* what) { return to_real(what, word(what)); }

double line_reader::whole_number(const char* what) {
  const std::string_view text = word(what);
  const double value = to_real(what, text);
  if (!std::isfinite(value) || value != std::trunc(value)) {
    fail(std::string(what) + ' ' + excerpt(text) + " is not a whole number");
  }
  // The value is the double nearest to the text, so they are equal if their digits are.
  char exact[std::numeric_limits<double>::max_exponent10 + 2];
  char* const end =
      std::to_chars(exact, exact + sizeof(exact), value, std::chars_format::fixed, 0).ptr;
  if (significant_digits(text) != significant_digits(std::string(exact, end))) {
    fail(std::string(what) + ' ' + excerpt(text) +
         " is not an integer that a double holds exactly; declare the field 'real' to have it "
         "rounded");
  }
  return value;
}

double line_reader::to_real(const char* what, std::string_view text) const {
  double value = 0;
  if (parse(text, value) == std::errc{}) return value;
  const std::errc error = parse_unusual_real(std::string(text), value);
  if (error == std::errc{}) return value;
  const std::string subject = std::string(what) + ' ' + excerpt(text);
  if (error == std::errc::result_out_of_range) fail(subject + " overflows a double");
  const bool has_comma = text.find(',') != std::string_view::npos;
  fail(subject + " is not a number" + (has_comma ? "; use a decimal point and no commas" : ""));
}

void line_reader::expect_end_of_line() {
  if (has_data())
    fail("unexpected " + excerpt(line_.substr(position_)) + " at the end of the line");
}

void line_reader::fail(const std::string& cause) const {
  const std::string line = line_number_ > 0 ? ':' + std::to_string(line_number_) : "";
  throw std::runtime_error(name_ + line + ": " + cause);
}

// Unlike std::getline, this bounds the length and ends a line at LF, CRLF or CR.
bool line_reader::load_line() try {
  constexpr int end_of_input = std::streambuf::traits_type::eof();
  line_.clear();
  position_ = 0;
  int c = input_.sbumpc();
  if (c == end_of_input) return false;
  ++line_number_;
  for (; c != end_of_input && c != '\n' && c != '\r'; c = input_.sbumpc()) {
    if (line_.size() == max_line_length) {
      fail("the line is longer than " + std::to_string(max_line_length) + " bytes");
    }
    line_.push_back(static_cast<char>(c));
  }
  if (c == '\r' && input_.sgetc() == '\n') input_.sbumpc();
  for (std::size_t at = 0; (at = line_.find(no_break_space, at)) != std::string::npos;) {
    line_[at] = line_[at + 1] = ' ';
  }
  if (line_number_ == 1 && line_.rfind(byte_order_mark, 0) == 0) position_ = byte_order_mark.size();
  return true;
} catch (const std::ios_base::failure& error) {
  fail("cannot read: " + error.code().message());
}

bool line_reader::has_data() const { return position_ < line_.size() && line_[position_] != '%'; }

void line_reader::skip_blanks() {
  while (position_ < line_.size() && is_blank(line_[position_])) ++position_;
}

std::string excerpt(std::string_view text) {
  std::string piece(text.substr(0, max_excerpt_length));
  std::replace_if(piece.begin(), piece.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return '\'' + piece + (text.size() > max_excerpt_length ? "...'" : "'");
}

}  // namespace matrix
