// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/cell_array.hpp>

#include <memory>
#include <stdexcept>

namespace floatomic::detail {

// The cells of a scatter's View, which this keeps alive.
template <class DataType, class Space>
class held_view {
 public:
  held_view() = default;

  template <class Array>
  explicit held_view(const Array& array) : cells_(cell_array<DataType>::template of<Space>(array)) {
    if constexpr (is_kokkos_array<Array>) view_ = std::make_shared<Array>(array);
  }

  const cell_array<DataType>& cells() const {
    if (!view_) {
      throw std::invalid_argument(
          "floatomic: this scatter target has no View; assign it a target made from one");
    }
    return cells_;
  }

 private:
  cell_array<DataType> cells_;
  std::shared_ptr<const void> view_;
};

}  // namespace floatomic::detail
