// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Integers and products under contention, on the GPU or on host threads. Several narrow cells share
// a word, so a CAS on the enclosing word that harmed a neighbour would show.

#include "harness/parallel.hpp"

#include <algorithm>
#include <complex>
#include <exception>
#include <set>

namespace contended {

using namespace floatomic::detail;
using harness::scramble;
using std::uint32_t, std::uint64_t;

constexpr uint32_t threads = harness::on_gpu ? 1024 : 4, calls = 1 << 15, cell_count = 8;

// On the host, this takes a GPU's way to a single byte.
struct without_bytes : option<axis::backend> {};
template <class Native>
struct without_bytes_primitives : Native {
  static constexpr std::size_t narrowest_word = 2;
};

}  // namespace contended

template <class Native>
struct floatomic::detail::primitives_of<contended::without_bytes, Native> {
  using type = contended::without_bytes_primitives<Native>;
};

namespace contended {

bool all_held = true;

void expect(bool holds, const char* what, std::size_t size) {
  if (!holds) std::printf("FAILED: %s on %zu bytes\n", what, size);
  all_held &= holds;
}

// Stretches of calls on one cell, which lanes fold, take turns with stretches on random cells.
FLOATOMIC_FUNCTION uint32_t cell_of(uint64_t i) {
  return scramble(i / 256 % 2 == 0 ? i / 64 : i) % cell_count;
}

template <class Op, class S, class T>
std::vector<T> after_updates(T start, const std::vector<T>& values) {
  const harness::buffer<T> results{std::vector<T>(cell_count, start)}, operands(values);
  T *const cells = results.data(), *const operand = operands.data();
  harness::in_parallel(
      threads, values.size(), PARALLEL_LAMBDA(uint32_t, uint64_t i) {
        update<Op, false, S>(cells + cell_of(i), operand[i]);
      });
  return results.read();
}

// The operands must give one result in any order. `model` is the operation in ordinary C++.
template <class Op, class S, class T, class Operand, class Model>
void check(const char* what, T start, Operand operand, Model model) {
  std::vector<T> values, expected(cell_count, start);
  for (uint32_t i = 0; i < calls; ++i) {
    values.push_back(static_cast<T>(operand(i)));
    expected[cell_of(i)] = static_cast<T>(model(expected[cell_of(i)], values.back()));
  }
  const std::vector<T> found = after_updates<Op, S>(start, values);
  bool holds = true;
  for (uint32_t cell = 0; cell < cell_count; ++cell) holds &= found[cell] == expected[cell];
  expect(holds, what, sizeof(T));
}

template <class T, class S>
void check_tickets() {
  const harness::buffer<T> counter{std::vector<T>(cell_count)}, drawn{std::vector<T>(calls)};
  T *const cell = counter.data() + 1, *const ticket = drawn.data();
  harness::in_parallel(
      threads, calls,
      PARALLEL_LAMBDA(uint32_t, uint64_t i) { ticket[i] = update<add_op, true, S>(cell, T{1}); });
  std::multiset<T> expected;
  for (uint32_t i = 0; i < calls; ++i) expected.insert(static_cast<T>(i));
  const std::vector<T> found = drawn.read();
  expect(std::multiset<T>(found.begin(), found.end()) == expected, "old values", sizeof(T));
}

template <class T, class... Options>
void check_integers() {
  using S = settings<Options...>;
  const auto any = [](uint32_t i) { return uint64_t{scramble(i)} << 32 | scramble(i + calls); };
  const auto odd = [=](uint32_t i) { return any(i) | 1; };
  const auto seldom_two = [](uint32_t i) { return i % (calls / 16) == 300 ? 2 : 1; };
  const auto wide = [](T x) { return static_cast<uint64_t>(x); };
  check<add_op, S, T>("add", 5, any, [=](T a, T b) { return wide(a) + wide(b); });
  check<sub_op, S, T>("sub", 5, any, [=](T a, T b) { return wide(a) - wide(b); });
  check<mul_op, S, T>("mul", 5, odd, [=](T a, T b) { return wide(a) * wide(b); });
  check<div_op, S, T>("div", 127, seldom_two, [](T a, T b) { return a / b; });
  check<min_op, S, T>("min", 99, any, [](T a, T b) { return std::min(a, b); });
  check<max_op, S, T>("max", 5, any, [](T a, T b) { return std::max(a, b); });
  check_tickets<T, S>();
}

// Every product of these is exact.
float factor(uint32_t i) { return i % 1024 == 300 ? -2.0F : scramble(i) % 2 == 0 ? 1.0F : -1.0F; }

template <class T>
void check_products(T turn) {
  const auto operand = [=](uint32_t i) { return T(factor(i)) * turn; };
  check<mul_op, settings<>, T>("float mul", T(3), operand, [](T a, T b) { return a * b; });
  check<div_op, settings<>, T>("float div", T(3), operand, [](T a, T b) { return a / b; });
}

}  // namespace contended

int main() try {
  using namespace contended;
  harness::skip_without_processor();
  check_integers<std::int8_t>();
  check_integers<std::uint8_t, without_bytes>();
  check_integers<std::int16_t>();
  check_integers<int>();
  check_integers<unsigned, harness::third_way>();
  check_integers<long, harness::third_way>();
  check_integers<unsigned long>();
  check_products(1.0);
  check_products(std::complex<float>(0, 1));
  return all_held ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
