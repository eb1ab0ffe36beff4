// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/row_gatherer.hpp>
#include <floatomic/kokkos/detail/element.hpp>

#include <cstddef>
#include <type_traits>

namespace floatomic::detail {

template <class Cells>
using wide_rows = std::enable_if_t<(Cells::row_width > 1)>;

// Turns indices into elements. `Cells` gives the cell for some indices.
template <class Op, class Cells, bool GathersRows = compiles<wide_rows, Cells>>
class indexer {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit indexer(const Cells& cells) : cells_(cells) {}

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION element<typename Cells::cell, Op> operator()(
      Indices... indices) const {
    return element<typename Cells::cell, Op>(cells_(indices...));
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION auto operator[](Index index) const {
    return (*this)(index);
  }

 protected:
  KOKKOS_FUNCTION const Cells& cells() const { return cells_; }

 private:
  Cells cells_;
};

template <class Op, class Cells>
class indexer<Op, Cells, true> {
  using gatherer = row_gatherer<Cells>;

  struct linked_element : element<typename gatherer::cell, Op> {
    KOKKOS_FORCEINLINE_FUNCTION linked_element(const typename gatherer::cell& cell,
                                               const gatherer& rows)
        : element<typename gatherer::cell, Op>(cell) {
      this->cell_.link(rows);
    }
  };

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit indexer(const Cells& cells) : rows_(cells) {}

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION linked_element operator()(Indices... indices) const {
    return {rows_(indices...), rows_};
  }

  // For its error: these cells take several indices.
  template <class Index>
  KOKKOS_FUNCTION auto operator[](Index index) const {
    return (*this)(index);
  }

 protected:
  KOKKOS_FUNCTION const Cells& cells() const { return rows_.cells(); }

 private:
  gatherer rows_;
};

// Cells that have a `shape()`, and whose `at(place)` gives one of them.
template <class Cells>
struct shaped_cells : Cells {
  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION typename Cells::cell operator()(Indices... indices) const {
    return this->at(this->shape().place_of(indices...));
  }
};

// What a scatter's functor receives.
template <class Op, class Cells>
class scatter_accessor : public indexer<Op, shaped_cells<Cells>> {
 public:
  using value_type = typename Cells::cell::value_type;

  KOKKOS_FORCEINLINE_FUNCTION explicit scatter_accessor(const Cells& cells)
      : indexer<Op, shaped_cells<Cells>>(shaped_cells<Cells>{cells}) {}

  // For kernels written against ScatterView.
  template <class Contribution = void>
  KOKKOS_FUNCTION const scatter_accessor& access() const {
    return *this;
  }

  KOKKOS_FUNCTION std::size_t extent(unsigned dimension) const {
    const auto& shape = this->cells().shape();
    return dimension < std::decay_t<decltype(shape)>::length
               ? static_cast<std::size_t>(shape.extents[dimension])
               : 1;
  }
};

}  // namespace floatomic::detail
