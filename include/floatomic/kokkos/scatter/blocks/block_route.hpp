// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/row_cache.hpp>
#include <floatomic/kokkos/detail/memory_grain.hpp>

#include <cstdint>

namespace floatomic::detail {

// Updates a GPU block's cache, if that has entries, and else its copy. `data` is the target or the
// copy. One kernel serves both, so the choice is made here, in a function that is not inlined: the
// functor then has one call for each row.
template <class Op, class T, class S, int Count>
KOKKOS_FUNCTION __attribute__((noinline)) void update_cache_or_copy(row_cache<T, S> cache, T* data,
                                                                    std::uint32_t offset,
                                                                    std::int64_t stride,
                                                                    pack<T, Count> values) {
  scratch_row<Op, S, T, Count> row{values};
  if (cache.size.entries > 0) {
    cache.update(data, offset, stride, row);
  } else {
    row.fold_and_update(data + offset, static_cast<int>(stride));
  }
}

template <class Op, class T, class S, int Count>
KOKKOS_FORCEINLINE_FUNCTION void update_in_block([[maybe_unused]] bool is_coarse,
                                                 row_cache<T, S> cache, T* data,
                                                 std::uint32_t offset, std::int64_t stride,
                                                 pack<T, Count> values) {
  if constexpr (grain_matters<S>) {
    const row_cache<T, if_coarse<S>> promised{cache.memory, cache.size};
    if (is_coarse) return detail::update_cache_or_copy<Op>(promised, data, offset, stride, values);
  }
  detail::update_cache_or_copy<Op>(cache, data, offset, stride, values);
}

}  // namespace floatomic::detail
