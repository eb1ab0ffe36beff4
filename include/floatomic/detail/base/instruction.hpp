// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

namespace floatomic::detail {

// The read-modify-writes that a processor may have besides CAS. An operation names the one that
// performs it, and a back end says which it has.
enum class instruction { none, add, min, max };

}  // namespace floatomic::detail
