// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/methods.hpp>

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

// The ways that a user has allowed to the kernels with some label.
namespace floatomic::detail {

class pinned_ways {
 public:
  void set(const std::string& label, ways allowed) {
    const std::lock_guard<std::mutex> lock(mutex_);
    pins_.erase(std::remove_if(pins_.begin(), pins_.end(),
                               [&](const auto& pin) { return pin.first == label; }),
                pins_.end());
    if (allowed != all_ways) pins_.emplace_back(label, allowed);
  }

  ways of(const std::string& label) {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (const auto& [pinned, allowed] : pins_) {
      if (pinned == label) return allowed;
    }
    return all_ways;
  }

 private:
  std::mutex mutex_;
  std::vector<std::pair<std::string, ways>> pins_;
};

FLOATOMIC_ONE_FOR_ALL_LIBRARIES pinned_ways pins;

}  // namespace floatomic::detail
