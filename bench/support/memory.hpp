// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <functional>

namespace bench {

// The most memory that one contender has held, found without its help. Contenders take turns, so
// each has a meter that sees only its own construction and runs. On the host that is the growth of
// the process's resident memory. On a GPU it is what Kokkos reports to a tool as allocated there.
class memory_meter {
 public:
  void watch(const std::function<void()>& action);
  double peak_bytes() const { return peak_; }

 private:
  double held_ = 0, peak_ = 0;
};

}  // namespace bench
