// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/atomic.hpp>

// Value types as users write them.
namespace types {

struct pair {
  float x, y;
};

// Its sum counts the calls of operator+, so adding member by member or folding lanes would show.
// It orders by y alone, and has no operator- or operator>.
struct counting {
  float x, y;

  friend FLOATOMIC_FUNCTION counting operator+(counting a, counting b) {
    return {a.x + b.x, a.y + 1};
  }
  friend FLOATOMIC_FUNCTION bool operator<(counting a, counting b) { return a.y < b.y; }
};

// No aggregate, and with operators that must not be called: the trait outranks them.
class declared {
 public:
  FLOATOMIC_FUNCTION declared(float x, float y) : x_(x), y_(y) {}
  FLOATOMIC_FUNCTION declared operator+(declared /*other*/) const { return {y_, x_}; }
  FLOATOMIC_FUNCTION bool operator<(declared /*other*/) const { return x_ < y_; }

 private:
  float x_, y_;
};

}  // namespace types

template <>
struct floatomic::memberwise<types::declared> : floatomic::members<float, 2> {};
