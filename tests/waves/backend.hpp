// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "waves/wave.hpp"

#include <floatomic/atomic.hpp>
#include <floatomic/detail/atomic/update/global_add.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <utility>

// A back end with a GPU's lanes and, if Native, its atomic instructions.
namespace waves {

namespace fa = floatomic;

// How many vector adds have been made, by their number of floats.
inline std::array<int, 5> vector_adds{};

// Stands for another block's shared memory, where a 64-bit integer min or max is not atomic.
inline double remote_cell = 0;

// A GPU asks about crowding only in the lanes whose read was slow. Here two in three are.
template <class Lanes>
class simulated_backoff : public fa::detail::no_backoff {
 public:
  bool after_read(const void* cell, unsigned size) {
    return !std::exchange(has_waited_, true) && lane_id() % 3 != 0 &&
           Lanes::looks_crowded(cell, size);
  }

 private:
  bool has_waited_ = false;
};

// Lanes take turns only at a wave's instructions, so plain code is atomic.
template <class Lanes, bool Native>
struct simulated_primitives : fa::detail::host_primitives {
  using lanes = Lanes;
  using backoff =
      std::conditional_t<Lanes::matches, simulated_backoff<Lanes>, fa::detail::no_backoff>;

  template <fa::detail::instruction I, class Number, class S, fa::detail::region Region,
            bool Returns>
  static constexpr bool has_native =
      Native &&
      (std::is_arithmetic_v<Number> ||
       (Lanes::matches && Lanes::reduces && std::is_same_v<Number, fa::detail::pack<float, 2>>));

  static bool has_extreme_at(const void* cell) { return cell != &remote_cell; }

  template <class S, bool Returns, class Number>
  static Number add(Number* cell, Number value) {
    return std::exchange(*cell, static_cast<Number>(*cell + value));
  }

  template <class S, bool Returns, int Count>
  static auto add(fa::detail::pack<float, Count>* cell, fa::detail::pack<float, Count> value) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(cell) % sizeof(value), 0U) << "a misaligned vector";
    ++vector_adds[Count];
    auto* const members = reinterpret_cast<float*>(cell);
    for (int i = 0; i < Count; ++i) value.at[i] = add<S, Returns>(members + i, value.at[i]);
    return value;
  }

  template <class S, fa::detail::instruction I, bool Returns, class Word>
  static Word fetch_bits(Word* cell, Word value) {
    return host_primitives::fetch_bits<S, I, Returns>(cell, value);
  }

  template <class S, bool IsMax, bool Returns = true, class Integer>
  static Integer fetch_extreme(Integer* cell, Integer value) {
    EXPECT_TRUE(has_extreme_at(cell)) << "an integer min or max where it is not atomic";
    const Integer old = load<S>(cell);
    store<S>(cell, IsMax ? std::max(old, value) : std::min(old, value));
    return old;
  }
};

template <class Lanes, bool Native>
struct simulated : fa::detail::option<fa::detail::axis::backend> {};

}  // namespace waves

template <class Lanes, bool Native, class Host>
struct floatomic::detail::primitives_of<waves::simulated<Lanes, Native>, Host> {
  using type = waves::simulated_primitives<Lanes, Native>;
};
