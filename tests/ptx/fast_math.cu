// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Under --use_fast_math, nvcc's own minus sign flushes a subnormal. So a subtraction that joins a
// row must leave no instruction with .ftz in the PTX.

#include <floatomic/detail/scatter/senders/held_row.hpp>

namespace detail = floatomic::detail;

// Stores what it is sent.
struct rows_of_two {
  using settings = detail::settings<floatomic::keep_subnormals>;
  static constexpr int rank = 2, row_width = 2;
  static constexpr std::size_t fixed_columns = 2;

  struct cell {
    using value_type = float;
    float* address;

    __device__ float* position() const { return address; }
    template <class By>
    __device__ void contribute(float x) const {
      *address = By::substitute_operand(x);
    }
  };

  float* data;
  bool may_hold;

  __device__ bool holds_rows() const { return may_hold; }
  __device__ cell operator()(int row, int column) const { return {data + 2 * row + column}; }

  template <int Count>
  __device__ void add_row(float* first, const detail::pack<float, Count>& values) const {
    for (int i = 0; i < Count; ++i) first[i] = values.at[i];
  }
};

extern "C" __global__ void subtract_in_rows(rows_of_two cells, const float* x) {
  const detail::row_gatherer<rows_of_two> gatherer(cells);
  for (int column = 0; column < 2; ++column) {
    const auto cell = gatherer(0, column);
    cell.link(gatherer);
    cell.contribute<detail::sub_op>(x[column]);
  }
}
