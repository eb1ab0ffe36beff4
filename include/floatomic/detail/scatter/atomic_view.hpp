// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/element.hpp>
#include <floatomic/detail/kokkos/element_expressions.hpp>
#include <floatomic/detail/kokkos/memory_grain.hpp>
#include <floatomic/detail/scatter/accumulators/value.hpp>

#include <string>
#include <type_traits>

namespace floatomic {
namespace detail {

// Whether the other half of a half's word is a cell of the View too. At its ends, and between
// strided cells, there may be anything.
template <class View, class... Indices>
KOKKOS_FUNCTION bool holds_neighbour([[maybe_unused]] const View& view,
                                     [[maybe_unused]] const typename View::value_type* cell,
                                     [[maybe_unused]] Indices... indices) {
  if constexpr (is_half<typename View::value_type> && Kokkos::is_view<View>::value) {
    const std::ptrdiff_t step = detail::offset_in_word(cell) == 0 ? 1 : -1;
    if (view.span_is_contiguous())
      return static_cast<std::size_t>(cell - view.data() + step) < view.span();
    const std::ptrdiff_t index[] = {static_cast<std::ptrdiff_t>(indices)..., 0};
    for (unsigned d = 0; d != sizeof...(Indices); ++d) {
      if (view.stride(d) == 1 && static_cast<std::size_t>(index[d] + step) < view.extent(d))
        return true;
    }
  }
  return false;
}

template <class T, class Policy>
struct view_cell {
  using value_type = std::remove_cv_t<T>;
  T* address;
  bool has_neighbour;

  template <class Op>
  KOKKOS_FORCEINLINE_FUNCTION void contribute(const value_type& x) const {
    detail::update_beside<Op, settings_of<Policy>, kokkos_locks>(has_neighbour, address, x);
  }
};

// Unlike a scatter's element, it can also be read and assigned.
template <class T, class Policy>
class atomic_element : public element<view_cell<T, Policy>, void>, public expressions::loadable {
 public:
  using value_type = std::remove_cv_t<T>;

  KOKKOS_FUNCTION explicit atomic_element(const view_cell<T, Policy>& cell)
      : element<view_cell<T, Policy>, void>(cell) {}
  atomic_element(const atomic_element&) = default;

  KOKKOS_FUNCTION operator value_type() const {
    return floatomic::atomic_load(this->cell_.address, Policy{});
  }
  KOKKOS_FUNCTION value_type operator=(const value_type& x) const {
    floatomic::atomic_store(this->cell_.address, x, Policy{});
    return x;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies the value, not the reference
  KOKKOS_FUNCTION value_type operator=(const atomic_element& other) const {
    return *this = other.operator value_type();
  }

  KOKKOS_FUNCTION void inc() const { ++*this; }
  KOKKOS_FUNCTION void dec() const { --*this; }
};

// Not std::is_reference, which is false of the restricted references of a Cabana slice.
template <class View>
inline constexpr bool hands_out_cells =
    std::is_convertible_v<typename View::reference_type, volatile typename View::value_type&>;

template <class Slice>
using cabanas_plain_slice = typename Slice::default_access_slice;

// With Kokkos' Atomic trait, a View or a Cabana slice hands out proxies, where we need the element
// itself. The result is only asked for its type.
template <class View>
auto* without_atomic_trait() {
  if constexpr (hands_out_cells<View>) {
    return static_cast<View*>(nullptr);
  } else if constexpr (compiles<cabanas_plain_slice, View>) {
    return static_cast<cabanas_plain_slice<View>*>(nullptr);
  } else {
    using plain = Kokkos::View<typename View::data_type, typename View::array_layout,
                               typename View::device_type>;
    return static_cast<plain*>(nullptr);
  }
}

// Holds an array that is no Kokkos::View, or has no cells to point to.
template <class Array>
class held_array {
 public:
  held_array() = default;
  KOKKOS_FUNCTION explicit held_array(const Array& array) : array_(array) {}
  KOKKOS_FUNCTION const Array& array() const { return array_; }

 private:
  Array array_;
};

template <class View, class = void>
struct atomic_view_base {
  using type = held_array<View>;
};

// As a View with the Atomic trait, an atomic_view has mirrors, copies and subviews, and those
// subviews stay atomic.
template <class View>
struct atomic_view_base<View,
                        std::enable_if_t<Kokkos::is_view<View>::value && hands_out_cells<View>>> {
  using type = Kokkos::View<typename View::data_type, typename View::array_layout,
                            typename View::device_type, Kokkos::MemoryTraits<Kokkos::Atomic>>;
};

template <class View>
using plain_view = std::remove_pointer_t<decltype(detail::without_atomic_trait<View>())>;

template <class T>
using extent_or_layout = std::conditional_t<std::is_integral_v<T>, std::size_t, T>;

}  // namespace detail

/// A View whose elements are updated atomically. It shares the View's memory.
template <class View, class Policy = policy<>>
class atomic_view : public detail::atomic_view_base<detail::plain_view<View>>::type {
  using base = typename detail::atomic_view_base<detail::plain_view<View>>::type;
  static constexpr bool is_a_view = Kokkos::is_view<base>::value;

 public:
  using view_type = detail::plain_view<View>;
  using value_type = typename View::value_type;
  using reference_type = detail::atomic_element<value_type, detail::policy_for<View, Policy>>;

  atomic_view() = default;
  KOKKOS_FUNCTION atomic_view(const View& view, Policy = {}) : base(view_type(view)) {}

  /// From whatever converts to the View, such as a subview.
  template <class Other, class = std::enable_if_t<Kokkos::is_view<Other>::value &&
                                                  std::is_convertible_v<const Other&, View>>>
  KOKKOS_FUNCTION atomic_view(const Other& view) : base(view_type(view)) {}

  template <class Other, class = std::enable_if_t<std::is_convertible_v<const Other&, View>>>
  KOKKOS_FUNCTION atomic_view(const atomic_view<Other, Policy>& other)
      : base(view_type(other.view())) {}

  /// As the View's constructors: over memory that exists, or with a new allocation.
  template <class... Extents>
  KOKKOS_FUNCTION explicit atomic_view(value_type* cells, const Extents&... extents)
      : base(view_type(cells, detail::extent_or_layout<Extents>(extents)...)) {}
  template <class... Extents>
  explicit atomic_view(const std::string& label, const Extents&... extents)
      : base(view_type(label, detail::extent_or_layout<Extents>(extents)...)) {}

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION reference_type operator()(Indices... indices) const {
    if constexpr (is_a_view) {
      static_cast<void>(array()(indices...));  // For Kokkos' checks of the indices.
      value_type* const address = address_of(indices...);
      return reference_type(cell{address, detail::holds_neighbour(array(), address, indices...)});
    } else if constexpr (detail::hands_out_cells<view_type>) {
      return reference_type(cell{&array()(indices...), false});
    } else {
      // What still hands out proxies, as a View of Sacado's numbers does, has no cells to point to.
      detail::refuse_proxy<View>();
      return reference_type(cell{});
    }
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION reference_type operator[](Index index) const {
    return (*this)(index);
  }

  /// For kernels written against ScatterView, which ask for access first.
  template <class Contribution = void>
  KOKKOS_FUNCTION const atomic_view& access() const {
    return *this;
  }

  /// As the View's, which takes zeros beyond its rank.
  template <class Index, class... Indices>
  KOKKOS_FUNCTION reference_type access(Index first, Indices... others) const {
    return reference_type(cell{&view().access(first, others...), false});
  }

  KOKKOS_FUNCTION view_type view() const { return array(); }
  KOKKOS_FUNCTION value_type* data() const { return array().data(); }
  KOKKOS_FUNCTION std::size_t extent(unsigned d) const { return array().extent(d); }
  KOKKOS_FUNCTION int extent_int(unsigned d) const { return array().extent_int(d); }
  KOKKOS_FUNCTION std::size_t stride(unsigned d) const { return array().stride(d); }
  KOKKOS_FUNCTION std::size_t size() const { return array().size(); }
  KOKKOS_FUNCTION std::size_t span() const { return array().span(); }
  KOKKOS_FUNCTION bool is_allocated() const { return array().data() != nullptr; }
  int use_count() const { return array().use_count(); }
  std::string label() const { return array().label(); }

  friend KOKKOS_FUNCTION bool operator==(const atomic_view& a, const atomic_view& b) {
    return a.array() == b.array();
  }
  friend KOKKOS_FUNCTION bool operator!=(const atomic_view& a, const atomic_view& b) {
    return !(a == b);
  }

 private:
  using cell = detail::view_cell<value_type, detail::policy_for<View, Policy>>;

  KOKKOS_FORCEINLINE_FUNCTION const auto& array() const {
    if constexpr (is_a_view) {
      return static_cast<const base&>(*this);
    } else {
      return base::array();
    }
  }

  // The base hands out Kokkos' proxies, which do not tell.
  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION value_type* address_of(Indices... indices) const {
    [[maybe_unused]] unsigned d = 0;
    std::size_t offset = 0;
    ((offset = detail::native_primitives::in_order(offset) +
               static_cast<std::size_t>(indices) * array().stride(d++)),
     ...);
    return array().data() + offset;
  }
};

}  // namespace floatomic
