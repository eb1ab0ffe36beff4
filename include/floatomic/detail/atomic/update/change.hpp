// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/platform.hpp>

// A change is a function object that edits a copy of a cell, and returns false if the copy need not
// be written back. It may run several times.
namespace floatomic::detail {

// The change that a call makes with its operand.
template <class Call, class T>
struct change_by {
  const T& value;

  FLOATOMIC_FUNCTION bool operator()(T& copy) const {
    return Call::operation::template apply<typename Call::settings>(copy, value);
  }
};

// For a cell that no other thread can reach. Returns the old value.
template <class T, class Change>
FLOATOMIC_FUNCTION T change_plainly(T* cell, Change change) {
  const T old = *cell;
  T next = old;
  if (change(next)) *cell = next;
  return old;
}

}  // namespace floatomic::detail
