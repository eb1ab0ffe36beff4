// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cstddef>

namespace floatomic {

enum class scatter_method {
  automatic,
  plain,           ///< No atomics. Only for an execution space with one thread.
  private_copies,  ///< A copy for each host thread or GPU block, where they fit; else atomics.
  atomics
};

struct scatter_options {
  scatter_method method = scatter_method::automatic;
  /// The most bytes that all private copies together may take.
  std::size_t memory_bound = std::size_t{64} << 20;
};

}  // namespace floatomic
