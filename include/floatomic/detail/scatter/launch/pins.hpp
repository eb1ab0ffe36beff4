// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/labels.hpp>
#include <floatomic/detail/scatter/launch/methods.hpp>

#include <string>

// The ways that a user has allowed to the kernels with some label.
namespace floatomic::detail {

class pinned_ways {
 public:
  void set(const std::string& label, ways allowed) {
    const locked lock(pins_.mutex);
    pins_[label] = allowed;
  }

  ways of(const std::string& label) {
    const locked lock(pins_.mutex);
    const auto* const pin = pins_.link_to(label);
    return pin != nullptr ? pin->value : all_ways;
  }

 private:
  by_label<ways> pins_;
};

FLOATOMIC_ONE_FOR_ALL_LIBRARIES pinned_ways pins;

}  // namespace floatomic::detail
