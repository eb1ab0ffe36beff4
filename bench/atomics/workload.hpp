// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "atomics/bare.hpp"
#include "support/device.hpp"

// What the updates are, and what they must leave. Each value comes from an integer key, so integer
// atomics can work out the right answer.
namespace bench {

namespace detail = floatomic::detail;
using detail::word64;

enum class op { add, min, max };
enum class values { ones, signs, noise, rising, ties };

constexpr int full_count = on_gpu ? 1 << 24 : 1 << 20;

struct pattern {
  const char* name;
  int slots;
  int run_length;  // 0 hashes each update to a slot.
  // A contended CAS add costs the square of the threads, so on a GPU it gets fewer updates.
  int cas_add_count;
};

constexpr pattern patterns[] = {{"distinct", full_count, 1, full_count},
                                {"rand-1M", 1 << 20, 0, full_count},
                                {"rand-1K", 1 << 10, 0, 1 << 22},
                                {"rand-32", 32, 0, 1 << 17},
                                {"runs-64", full_count / 64, 64, full_count},
                                {"one-slot", 1, 0, 1 << 14}};

struct workload {
  op what;
  values kind;
  pattern where;
  int count;

  FLOATOMIC_FUNCTION int slot(int i) const {
    if (where.run_length > 0) return i / where.run_length;
    return static_cast<int>(hash(static_cast<unsigned>(i)) % static_cast<unsigned>(where.slots));
  }

  FLOATOMIC_FUNCTION int key(int i) const {
    const auto noise = static_cast<int>(hash(~static_cast<unsigned>(i)) >> 8) - (1 << 23);
    if (kind == values::signs) return noise < 0 ? -1 : 1;
    return kind == values::noise ? noise : kind == values::rising ? i : 1;
  }

  // A min sees the values of a max negated. The members of a struct differ by powers of two.
  template <class T>
  FLOATOMIC_FUNCTION T value(int key, int index) const {
    const float scale = kind == values::noise ? 0x1p-23F : 1;
    const float x = static_cast<float>(what == op::min ? -key : key) * scale;
    if constexpr (detail::is_indexed<T>) {
      return T{x, index};
    } else if constexpr (detail::has_members<T>) {
      detail::members_of<T> parts;
      for (int m = 0; m < detail::member_count<T>; ++m)
        parts.at[m] = x * static_cast<float>(1 << m);
      return detail::from_bytes<T>(parts);
    } else {
      return static_cast<T>(x);
    }
  }

  // A tally is the sum of the keys, or the highest key with the lowest index; 0 before any update.
  FLOATOMIC_FUNCTION void add_to_tally(word64* tally, int i) const {
    if (what == op::add) {
      bare::add(tally, static_cast<word64>(key(i)));
    } else {
      bare::max(tally, static_cast<word64>(key(i) + key_bias) << 32 | ~static_cast<unsigned>(i));
    }
  }

  template <class T>
  FLOATOMIC_FUNCTION T value_of_tally(word64 tally) const {
    if (what == op::add) return value<T>(static_cast<int>(tally), 0);
    if (tally != 0)
      return value<T>(static_cast<int>(tally >> 32) - key_bias, static_cast<int>(~tally));
    return what == op::min ? floatomic::min_identity<T>() : floatomic::max_identity<T>();
  }

  static constexpr int key_bias = 1 << 24;
};

}  // namespace bench
