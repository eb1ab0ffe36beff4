// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "support/device.hpp"

#include <string>
#include <vector>

namespace bench {

constexpr int scatter_count = on_gpu ? 1 << 24 : 1 << 22;

// One source file each, so that they compile side by side.
void add_size_rows();
void add_reproducible_rows();
void add_other_kernels(const std::vector<std::string>& matrix_paths);

}  // namespace bench
