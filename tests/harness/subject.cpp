// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "harness/subject.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <map>
#include <ostream>
#include <thread>

namespace harness {
namespace {

constexpr int double_fraction_bits = 52;

std::uint64_t bit(int position) { return std::uint64_t{1} << position; }

int bias(const format& f) { return (1 << (f.exponent_bits() - 1)) - 1; }

std::size_t index_offset(const subject& s) { return s.size / 2; }

// Padding gets a different byte each time, as uninitialised padding would.
void write(const subject& s, const value& x, unsigned char* bytes, std::size_t padding) {
  if (s.is_integer()) {
    const std::uint64_t bits = to_integer(x);
    std::memcpy(bytes, &bits, s.size);
    return;
  }
  std::memset(bytes, static_cast<unsigned char>(padding), s.size);
  const auto width = static_cast<std::size_t>(s.number.bytes);
  for (std::size_t m = 0; m < static_cast<std::size_t>(s.members); ++m) {
    const std::uint64_t bits = s.number.encode(x[m]);
    std::memcpy(bytes + m * width, &bits, width);
  }
  if (s.index_bytes == 0) return;
  const auto index = static_cast<std::int64_t>(x[1]);
  std::memcpy(bytes + index_offset(s), &index, static_cast<std::size_t>(s.index_bytes));
}

value read(const subject& s, const unsigned char* bytes) {
  if (s.is_integer()) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes, s.size);
    return from_integer(bits);
  }
  value x{};
  const auto width = static_cast<std::size_t>(s.number.bytes);
  for (std::size_t m = 0; m < static_cast<std::size_t>(s.members); ++m) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes + m * width, width);
    x[m] = s.number.decode(bits);
  }
  if (s.index_bytes == 0) return x;
  std::int64_t index = 0;
  std::memcpy(&index, bytes + index_offset(s), static_cast<std::size_t>(s.index_bytes));
  x[1] = static_cast<double>(s.index_bytes == 4 ? static_cast<std::int32_t>(index) : index);
  return x;
}

std::size_t round_up(std::size_t size) { return (size + 31) / 32 * 32; }

// The job is the first element; the others are room for its bytes.
std::vector<job> run_job(const subject& s, const std::vector<value>& cells,
                         const std::vector<action>& actions, setup how) {
  job head{};
  head.where = how.where;
  head.threads = how.threads;
  head.one_block = s.policy.one_block || how.where == memory::scratch;
  head.step_count = static_cast<std::int32_t>(actions.size());
  head.values_offset = round_up(sizeof(job) + actions.size() * sizeof(step));
  head.cells_offset = round_up(head.values_offset + actions.size() * s.size) + how.misalignment;
  head.size = head.cells_offset + cells.size() * s.size;

  std::vector<job> bytes(head.size / sizeof(job) + 1);
  job& work = bytes.front() = head;
  for (std::size_t i = 0; i < actions.size(); ++i) {
    work.steps()[i] = {actions[i].what, actions[i].cell};
    write(s, actions[i].operand, work.values() + i * s.size, i);
  }
  for (std::size_t i = 0; i < cells.size(); ++i) write(s, cells[i], work.cells() + i * s.size, ~i);
  s.execute(work);
  return bytes;
}

}  // namespace

value from_integer(std::uint64_t bits) {
  return {static_cast<double>(bits >> 32), static_cast<double>(bits % bit(32))};
}

std::uint64_t to_integer(const value& x) {
  return static_cast<std::uint64_t>(x[0]) << 32 | static_cast<std::uint64_t>(x[1]);
}

double format::smallest_normal() const { return std::ldexp(1.0, 1 - bias(*this)); }

double format::largest() const {
  return std::ldexp(2 - std::ldexp(1.0, -fraction_bits), bias(*this));
}

std::uint64_t format::encode(double x) const {
  const std::uint64_t sign = std::signbit(x) ? bit(8 * bytes - 1) : 0;
  const std::uint64_t infinity = bit(8 * bytes - 1) - bit(fraction_bits);
  if (std::isinf(x)) return sign | infinity;
  if (std::isnan(x)) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &x, sizeof(x));
    const std::uint64_t fraction = bits & (bit(double_fraction_bits) - 1);
    return sign | infinity | fraction >> (double_fraction_bits - fraction_bits);
  }
  const int exponent = std::max(x == 0 ? -9999 : std::ilogb(x), 1 - bias(*this));
  const auto digits =
      static_cast<std::uint64_t>(std::nearbyint(std::ldexp(std::abs(x), fraction_bits - exponent)));
  const auto below = static_cast<std::uint64_t>(exponent + bias(*this) - 1) << fraction_bits;
  return sign | (exponent > bias(*this) ? infinity : below + digits);
}

double format::decode(std::uint64_t bits) const {
  const bool negative = (bits & bit(8 * bytes - 1)) != 0;
  const std::uint64_t fraction = bits & (bit(fraction_bits) - 1);
  const auto exponent = static_cast<int>((bits & (bit(8 * bytes - 1) - 1)) >> fraction_bits);
  double x = 0;
  if (exponent == 2 * bias(*this) + 1) {
    const std::uint64_t wide = 0x7ff0000000000000U | fraction
                                                         << (double_fraction_bits - fraction_bits);
    std::memcpy(&x, &wide, sizeof(x));
  } else {
    x = std::ldexp(static_cast<double>(fraction + (exponent > 0 ? bit(fraction_bits) : 0)),
                   std::max(exponent, 1) - bias(*this) - fraction_bits);
  }
  return negative ? -x : x;
}

bool subject::offers(call what) const {
  static std::map<std::string, std::uint64_t> known;
  if (known.count(name) == 0) {
    known[name] = run_job(*this, {{}}, {{call::skip, 0, {}}}, {memory::global, 1}).front().offered;
  }
  return (known[name] >> static_cast<int>(what) & 1U) != 0;
}

value subject::all(double x, double index) const {
  value result{};
  std::fill_n(result.begin(), members, x);
  if (index_bytes > 0) result[1] = index;
  return result;
}

std::ostream& operator<<(std::ostream& out, const subject& s) { return out << s.name; }

std::vector<subject>& subjects() {
  static std::vector<subject> all;
  return all;
}

outcome run(const subject& s, const std::vector<value>& cells, const std::vector<action>& actions,
            setup how) {
  std::vector<job> bytes = run_job(s, cells, actions, how);
  job& work = bytes.front();
  outcome result;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    result.cells.push_back(read(s, work.cells() + i * s.size));
  }
  for (std::size_t i = 0; i < actions.size(); ++i) {
    result.returned.push_back(read(s, work.values() + i * s.size));
  }
  return result;
}

void run_on_threads(job& work, void (*share)(job&, unsigned char*, int, int)) {
  const int cores = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 2, 16);
  const int count = std::min({work.threads, work.step_count, cores});
  std::atomic<int> waiting{count};
  const auto start_together = [&](int thread) {
    // Yielding at once would let the threads take turns on one core.
    --waiting;
    for (int spins = 0; waiting > 0; ++spins) {
      if (spins > 20000) std::this_thread::yield();
    }
    share(work, work.cells(), thread, count);
  };
  std::vector<std::thread> others;
  for (int thread = 1; thread < count; ++thread) others.emplace_back(start_together, thread);
  start_together(0);
  for (std::thread& other : others) other.join();
}

}  // namespace harness
