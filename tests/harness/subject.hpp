// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "harness/job.hpp"

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace harness {

// A value of any type under test: its members, its value and its index, or an integer's two halves.
using value = std::array<double, 9>;

value from_integer(std::uint64_t bits);
std::uint64_t to_integer(const value& x);

// A binary floating-point format, modelled without the library.
struct format {
  int bytes, fraction_bits;

  int exponent_bits() const { return 8 * bytes - 1 - fraction_bits; }
  double smallest_normal() const;
  double largest() const;
  std::uint64_t encode(double x) const;  // Rounds to nearest; a NaN keeps its sign and top bits.
  double decode(std::uint64_t bits) const;
  double round(double x) const { return decode(encode(x)); }
};

// What a type's operations should mean.
enum class meaning {
  memberwise,
  indexed,
  lexical,  // Adds member by member, and orders by the first member, then the second.
  own,      // The operators of `counting`, in types.hpp.
  signed_integer,
  unsigned_integer
};

struct policy_facts {
  bool propagates_nan, keeps_subnormals, whole, per_member, one_block, one_thread;
};

// One type under one policy, on one processor.
struct subject {
  std::string name;
  meaning means;
  format number;
  int members;      // 1 for an indexed value
  int index_bytes;  // 0 without an index
  std::size_t size, alignment;
  policy_facts policy;
  bool on_gpu;
  bool has_fast_math;
  std::vector<memory> memories;  // Those that threads share.
  void (*execute)(job&);

  bool is_integer() const { return means >= meaning::signed_integer; }
  bool offers(call what) const;
  // A value with x in every member.
  value all(double x, double index = 0) const;
};

std::ostream& operator<<(std::ostream& out, const subject& s);

// Filled before the tests start, by the program's `add_subjects`.
std::vector<subject>& subjects();

struct action {
  call what;
  int cell;
  value operand;
};

struct outcome {
  std::vector<value> cells, returned;
};

constexpr int many_threads = 1 << 20;

struct setup {
  memory where = memory::global;
  int threads = many_threads;
  std::size_t misalignment = 0;  // Bytes from a 32-byte boundary to the first cell.
};

outcome run(const subject& s, const std::vector<value>& cells, const std::vector<action>& actions,
            setup how = {});

// Runs `share(job, cells, first, stride)` on host threads that start together.
void run_on_threads(job& work, void (*share)(job&, unsigned char*, int, int));

}  // namespace harness
