// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/accessor.hpp>
#include <floatomic/kokkos/detail/shape.hpp>

#include <cstdint>

// The cells of an ordinary scatter: its target, or a private copy of it.
namespace floatomic::detail {

// Who else updates the cells. nvcc has no generic lambdas, so this is a value and not a type. Each
// kernel sets it to a constant and inlines the functor, so the compiler drops the other branches.
enum class sharing { nobody, block, everybody };

template <class T, class Policy>
struct shared_cell {
  using value_type = T;
  T* address;
  sharing with;

  template <class Op>
  KOKKOS_FUNCTION void contribute([[maybe_unused]] const T& x) const {
    using S = settings_of<Policy>;
    if constexpr (can_update<Op, T, S, false>) {
      if (with == sharing::nobody) {
        detail::update<Op, false, typename S::template with<thread_scope>>(address, x);
      } else if (with == sharing::block) {
        detail::update<Op, false, typename S::template with<block_scope>>(address, x);
      } else {
        detail::update<Op, false, S>(address, x);
      }
    }
  }
};

template <class DataType, class Policy>
struct shared_cells {
  using cell = shared_cell<typename cell_array<DataType>::value_type, Policy>;
  cell_array<DataType> array;
  sharing with;

  KOKKOS_FUNCTION const auto& shape() const { return array.shape; }
  KOKKOS_FUNCTION cell at(std::int64_t offset) const { return {array.data + offset, with}; }
};

template <class Op, class DataType, class Policy>
using shared_accessor = scatter_accessor<Op, shared_cells<DataType, Policy>>;

// Lends every call the target itself.
template <class Op, class DataType, class Policy, sharing With>
struct whole_target {
  cell_array<DataType> target;

  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void lend(Use use) const {
    use(shared_accessor<Op, DataType, Policy>({target, With}));
  }
};

}  // namespace floatomic::detail
