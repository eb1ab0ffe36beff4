// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <atomic>
#include <cstddef>

// Counts what every form of `new` gives, and can refuse.
namespace allocator {

extern std::atomic<std::size_t> allocated_bytes;  // In all, freed or not.
extern std::atomic<std::size_t> limit;            // On `allocated_bytes`.

}  // namespace allocator
