// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/element.hpp>

#include <cstddef>

namespace floatomic::detail {

// What a scatter's functor receives. Cells has a `shape()`, and `at(place)` gives one of them.
template <class Op, class Cells>
class scatter_accessor {
 public:
  using value_type = typename Cells::cell::value_type;

  KOKKOS_FUNCTION explicit scatter_accessor(const Cells& cells) : cells_(cells) {}

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION element<typename Cells::cell, Op> operator()(
      Indices... indices) const {
    return element<typename Cells::cell, Op>(cells_.at(cells_.shape().place_of(indices...)));
  }

  template <class Index>
  KOKKOS_FUNCTION element<typename Cells::cell, Op> operator[](Index index) const {
    return (*this)(index);
  }

  // For kernels written against ScatterView.
  template <class Contribution = void>
  KOKKOS_FUNCTION const scatter_accessor& access() const {
    return *this;
  }

  KOKKOS_FUNCTION std::size_t extent(unsigned dimension) const {
    return static_cast<std::size_t>(cells_.shape().extents[dimension]);
  }

 private:
  Cells cells_;
};

}  // namespace floatomic::detail
