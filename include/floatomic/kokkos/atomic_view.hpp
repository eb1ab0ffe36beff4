// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/element.hpp>
#include <floatomic/kokkos/detail/element_expressions.hpp>
#include <floatomic/kokkos/detail/memory_grain.hpp>
#include <floatomic/kokkos/detail/view_cell.hpp>

#include <string>
#include <type_traits>

namespace floatomic {
namespace detail {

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

template <class T>
using extent_or_layout = std::conditional_t<std::is_integral_v<T>, std::size_t, T>;

}  // namespace detail

/// A View whose elements are updated atomically. It shares the View's memory.
template <class View, class Policy = policy<>>
class atomic_view {
 public:
  using view_type = std::remove_pointer_t<decltype(detail::without_atomic_trait<View>())>;
  using value_type = typename View::value_type;
  using reference_type = detail::atomic_element<value_type, detail::policy_for<View, Policy>>;

  atomic_view() = default;
  KOKKOS_FUNCTION atomic_view(const View& view, Policy = {}) : view_(view) {}

  /// From whatever converts to the View, such as a subview.
  template <class Other, class = std::enable_if_t<Kokkos::is_view<Other>::value &&
                                                  std::is_convertible_v<const Other&, View>>>
  KOKKOS_FUNCTION atomic_view(const Other& view) : view_(view) {}

  template <class Other, class = std::enable_if_t<std::is_convertible_v<const Other&, View>>>
  KOKKOS_FUNCTION atomic_view(const atomic_view<Other, Policy>& other) : view_(other.view()) {}

  /// As the View's constructors: over memory that exists, or with a new allocation.
  template <class... Extents>
  KOKKOS_FUNCTION explicit atomic_view(value_type* cells, const Extents&... extents)
      : view_(cells, detail::extent_or_layout<Extents>(extents)...) {}
  template <class... Extents>
  explicit atomic_view(const std::string& label, const Extents&... extents)
      : view_(label, detail::extent_or_layout<Extents>(extents)...) {}

  template <class... Indices>
  KOKKOS_FUNCTION reference_type operator()(Indices... indices) const {
    // What still hands out proxies, as a View of Sacado's numbers does, has no cells to point to.
    if constexpr (detail::hands_out_cells<view_type>) {
      return reference_type(cell::of(view_, indices...));
    } else {
      detail::refuse_proxy<View>();
      return reference_type(cell{});
    }
  }

  template <class Index>
  KOKKOS_FUNCTION reference_type operator[](Index index) const {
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
    return reference_type(cell{&view_.access(first, others...), false});
  }

  KOKKOS_FUNCTION const view_type& view() const { return view_; }
  KOKKOS_FUNCTION value_type* data() const { return view_.data(); }
  KOKKOS_FUNCTION std::size_t extent(unsigned dimension) const { return view_.extent(dimension); }
  KOKKOS_FUNCTION int extent_int(unsigned dimension) const { return view_.extent_int(dimension); }
  KOKKOS_FUNCTION std::size_t stride(unsigned dimension) const { return view_.stride(dimension); }
  KOKKOS_FUNCTION std::size_t size() const { return view_.size(); }
  KOKKOS_FUNCTION std::size_t span() const { return view_.span(); }
  KOKKOS_FUNCTION bool is_allocated() const { return view_.data() != nullptr; }
  int use_count() const { return view_.use_count(); }
  std::string label() const { return view_.label(); }

  friend KOKKOS_FUNCTION bool operator==(const atomic_view& a, const atomic_view& b) {
    return a.view_ == b.view_;
  }
  friend KOKKOS_FUNCTION bool operator!=(const atomic_view& a, const atomic_view& b) {
    return !(a == b);
  }

 private:
  using cell = detail::view_cell<value_type, detail::policy_for<View, Policy>>;

  view_type view_;
};

}  // namespace floatomic
