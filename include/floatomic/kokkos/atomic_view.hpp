// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/element.hpp>

#include <type_traits>

namespace floatomic {
namespace detail {

template <class T, class Policy>
struct atomic_cell {
  using value_type = std::remove_cv_t<T>;
  T* address;

  template <class Op>
  KOKKOS_FUNCTION void contribute(const value_type& x) const {
    detail::checked_update<Op, form::no_value, Policy>(address, x);
  }
};

// Unlike a scatter's element, it can also be read and assigned.
template <class T, class Policy>
class atomic_element : public element<atomic_cell<T, Policy>, void> {
 public:
  using value_type = std::remove_cv_t<T>;

  KOKKOS_FUNCTION explicit atomic_element(T* cell)
      : element<atomic_cell<T, Policy>, void>(atomic_cell<T, Policy>{cell}) {}
  atomic_element(const atomic_element&) = default;

  KOKKOS_FUNCTION operator value_type() const {
    return floatomic::atomic_load(this->cell_.address, Policy{});
  }
  KOKKOS_FUNCTION void operator=(const value_type& x) const {
    floatomic::atomic_store(this->cell_.address, x, Policy{});
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies the value, not the reference
  KOKKOS_FUNCTION void operator=(const atomic_element& other) const {
    *this = static_cast<value_type>(other);
  }
};

// A View with Kokkos' Atomic trait hands out proxies, where we need the element itself.
template <class View, bool = std::is_reference_v<typename View::reference_type>>
struct without_atomic_trait {
  using type = View;
};
template <class View>
struct without_atomic_trait<View, false> {
  using type = Kokkos::View<typename View::data_type, typename View::array_layout,
                            typename View::device_type>;
};

}  // namespace detail

/// A View whose elements are updated atomically. It shares the View's memory and allocates none.
template <class View, class Policy = policy<>>
class atomic_view {
 public:
  using view_type = typename detail::without_atomic_trait<View>::type;
  using value_type = typename View::value_type;

  atomic_view() = default;
  KOKKOS_FUNCTION atomic_view(const View& view, Policy = {}) : view_(view) {}

  /// From whatever converts to the View, such as a subview.
  template <class Other, class = std::enable_if_t<Kokkos::is_view<Other>::value &&
                                                  std::is_convertible_v<const Other&, View>>>
  KOKKOS_FUNCTION atomic_view(const Other& view) : view_(view) {}

  template <class... Indices>
  KOKKOS_FUNCTION detail::atomic_element<value_type, Policy> operator()(Indices... indices) const {
    return detail::atomic_element<value_type, Policy>(&view_(indices...));
  }

  template <class Index>
  KOKKOS_FUNCTION detail::atomic_element<value_type, Policy> operator[](Index index) const {
    return (*this)(index);
  }

  /// For kernels written against ScatterView, which ask for access first.
  template <class Contribution = void>
  KOKKOS_FUNCTION const atomic_view& access() const {
    return *this;
  }

  KOKKOS_FUNCTION const view_type& view() const { return view_; }
  KOKKOS_FUNCTION value_type* data() const { return view_.data(); }
  KOKKOS_FUNCTION std::size_t extent(unsigned dimension) const { return view_.extent(dimension); }
  KOKKOS_FUNCTION int extent_int(unsigned dimension) const { return view_.extent_int(dimension); }
  KOKKOS_FUNCTION std::size_t size() const { return view_.size(); }

 private:
  view_type view_;
};

}  // namespace floatomic
