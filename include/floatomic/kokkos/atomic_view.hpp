// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/value_types.hpp>

#include <type_traits>

namespace floatomic {
namespace detail {

// One element of an atomic_view. The updates return nothing, which makes them the fast forms.
template <class T, class Policy>
class atomic_element {
 public:
  using value_type = std::remove_cv_t<T>;

  KOKKOS_FUNCTION explicit atomic_element(T* cell) : cell_(cell) {}
  atomic_element(const atomic_element&) = default;

  KOKKOS_FUNCTION void operator+=(const value_type& x) const {
    floatomic::atomic_add(cell_, x, Policy{});
  }
  KOKKOS_FUNCTION void operator-=(const value_type& x) const {
    floatomic::atomic_sub(cell_, x, Policy{});
  }
  KOKKOS_FUNCTION void operator++() const { *this += value_type(1); }
  KOKKOS_FUNCTION void operator--() const { *this -= value_type(1); }
  KOKKOS_FUNCTION void operator++(int) const { ++*this; }
  KOKKOS_FUNCTION void operator--(int) const { --*this; }
  KOKKOS_FUNCTION void min(const value_type& x) const { floatomic::atomic_min(cell_, x, Policy{}); }
  KOKKOS_FUNCTION void max(const value_type& x) const { floatomic::atomic_max(cell_, x, Policy{}); }

  KOKKOS_FUNCTION operator value_type() const { return floatomic::atomic_load(cell_, Policy{}); }
  KOKKOS_FUNCTION void operator=(const value_type& x) const {
    floatomic::atomic_store(cell_, x, Policy{});
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies the value, not the reference
  KOKKOS_FUNCTION void operator=(const atomic_element& other) const {
    *this = static_cast<value_type>(other);
  }

 private:
  T* cell_;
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
  KOKKOS_FUNCTION std::size_t extent(unsigned dimension) const { return view_.extent(dimension); }
  KOKKOS_FUNCTION int extent_int(unsigned dimension) const { return view_.extent_int(dimension); }
  KOKKOS_FUNCTION std::size_t size() const { return view_.size(); }

 private:
  view_type view_;
};

}  // namespace floatomic
