// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/shape.hpp>

#include <memory>
#include <stdexcept>
#include <type_traits>

namespace floatomic::detail {

template <class View>
using if_view = std::enable_if_t<Kokkos::is_view<View>::value>;

// The cells of a scatter's View, which this keeps alive.
template <class DataType, class Space>
class held_view {
 public:
  held_view() = default;

  template <class View, class = if_view<View>>
  explicit held_view(const View& view)
      : cells_(cell_array<DataType>::template of<Space>(view)),
        view_(std::make_shared<View>(view)) {}

  const cell_array<DataType>& cells() const {
    if (!view_) {
      throw std::invalid_argument(
          "floatomic: this scatter target has no View; assign it a target made from one");
    }
    return cells_;
  }

 private:
  cell_array<DataType> cells_{};
  std::shared_ptr<const void> view_;
};

}  // namespace floatomic::detail
