// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cstddef>

namespace floatomic {

enum class scatter_method {
  automatic,
  plain,           ///< No atomics. Only for an execution space with one thread.
  private_copies,  ///< A copy for each host thread or GPU block, where they fit; else atomics.
  atomics,
  private_pages  ///< Each host thread or GPU block takes memory only for the parts that it updates.
};

struct scatter_options {
  scatter_method method = scatter_method::automatic;
  /// The most bytes that all private copies together may take. A target that is given no options
  /// may take more, if its View is large.
  std::size_t memory_bound = std::size_t{64} << 20;
};

}  // namespace floatomic
