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

/// How a kernel of our launch sends its updates on a GPU.
enum class gpu_method {
  automatic,       ///< The one that its calls show to be quickest.
  folded,          ///< Atomics, which lanes on the same cell share.
  direct,          ///< An atomic for each update.
  queue,           ///< A thread's updates leave together.
  row_major_copy,  ///< They go into a copy in which the last index is the fastest.
  tile,            ///< Each block combines them on chip first.
  spread_copies    ///< Blocks take turns among eight copies.
};

namespace detail {
inline constexpr std::size_t unnamed_bound = ~std::size_t{1};
}

struct scatter_options {
  scatter_method method = scatter_method::automatic;
  /// The most bytes that the cells of all private copies may take. By default, it follows the View.
  std::size_t memory_bound = detail::unnamed_bound;
};

}  // namespace floatomic
