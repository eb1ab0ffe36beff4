// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/cell_array.hpp>

#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

// Reads the arguments with which a ScatterView is made or resized.
namespace floatomic::detail {

// The arguments of resize and realloc as two tuples: allocation properties, if any, and extents.
inline auto new_size() { return std::make_pair(std::tuple<>(), std::tuple<>()); }

template <class First, class... Rest>
auto new_size(const First& first, const Rest&... rest) {
  if constexpr (std::is_convertible_v<First, std::size_t>) {
    return std::make_pair(std::tuple<>(), std::make_tuple(static_cast<std::size_t>(first),
                                                          static_cast<std::size_t>(rest)...));
  } else {
    return std::make_pair(std::make_tuple(first),
                          std::make_tuple(static_cast<std::size_t>(rest)...));
  }
}

// The execution space instance among the properties, or else the default one. Kokkos has no
// function that reads it, but what view_alloc gives has a base with a `value` for each property.
template <class Space, class... Others>
Space instance_in(const Others&... /*label_or_nothing*/) {
  return Space();
}
template <class Space, template <class...> class Properties, class... Each>
std::enable_if_t<(std::is_same_v<Each, Space> || ...), Space> instance_in(
    const Properties<Each...>& properties) {
  return static_cast<const Properties<void, Space>&>(properties).value;
}

template <class Space, class Size>
Space instance_for(const Size& size) {
  return std::apply([](const auto&... given) { return detail::instance_in<Space>(given...); },
                    size.first);
}

// Only a View can read the label out of allocation properties.
template <class View, class Properties>
std::string label_in(const Properties& properties) {
  return Kokkos::View<char*, typename View::device_type>(properties, 0).label();
}

// The cells of any array that a ScatterView over a View can be given.
template <class View, class Array>
auto cells_for(const Array& array) {
  return array_for<typename View::data_type>::template of<typename View::execution_space>(array);
}

// A View with no gaps, in the layout nearest to that of View.
template <class View>
using packed_like = std::conditional_t<
    std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>,
    Kokkos::View<typename View::data_type, Kokkos::LayoutRight, typename View::device_type>, View>;

// The shape of such a View. It fills in the fixed extents.
template <class View, class... Extents>
auto shape_like(Extents... extents) {
  const packed_like<View> empty(static_cast<typename View::value_type*>(nullptr),
                                static_cast<std::size_t>(extents)...);
  return detail::cells_for<View>(empty).shape;
}

template <class View, class Size>
auto shape_for(const Size& size) {
  return std::apply([](auto... extents) { return detail::shape_like<View>(extents...); },
                    size.second);
}

template <class View, class Properties, class Shape, std::size_t... Dimension>
View allocate_like(const Properties& properties, const Shape& shape,
                   std::index_sequence<Dimension...> /*dynamic*/) {
  return packed_like<View>(properties, static_cast<std::size_t>(shape.extents[Dimension])...);
}

template <class View, class Properties, class Shape>
View allocate_like(const Properties& properties, const Shape& shape) {
  return detail::allocate_like<View>(properties, shape,
                                     std::make_index_sequence<View::rank_dynamic>{});
}

}  // namespace floatomic::detail
