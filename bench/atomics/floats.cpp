// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "atomics/row.hpp"

void bench::add_float_rows(const std::shared_ptr<arrays>& store) {
  add_scalar_rows<float>(store, "float");
}
