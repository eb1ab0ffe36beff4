// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/shape.hpp>
#include <floatomic/kokkos/value_types.hpp>

#include <type_traits>

namespace floatomic::detail {

// Who else updates the cells. nvcc has no generic lambdas, so this is a value and not a type. Each
// kernel sets it to a constant, and the compiler drops the other branches.
enum class sharing { nobody, block, everybody };

template <class Op, class T, class Policy>
class scatter_element {
  using S = settings_of<Policy>;

 public:
  KOKKOS_FUNCTION scatter_element(T* cell, sharing with) : cell_(cell), with_(with) {}

  KOKKOS_FUNCTION void update(const T& x) const { contribute<Op>(x); }
  KOKKOS_FUNCTION void operator+=(const T& x) const { contribute<add_op>(x); }
  KOKKOS_FUNCTION void operator-=(const T& x) const { contribute<sub_op>(x); }
  KOKKOS_FUNCTION void operator++() const { *this += T(1); }
  KOKKOS_FUNCTION void operator++(int) const { *this += T(1); }
  KOKKOS_FUNCTION void min(const T& x) const { contribute<min_op>(x); }
  KOKKOS_FUNCTION void max(const T& x) const { contribute<max_op>(x); }

 private:
  template <class By>
  KOKKOS_FUNCTION void contribute(const T& x) const {
    static_assert(std::is_same_v<By, Op> || (!By::orders && !Op::orders),
                  "floatomic: this is not the scatter's operation; a sum takes += and -=, a min "
                  ".min(x), a max .max(x), and each of them .update(x)");
    if constexpr (can_update<By, T, S, false>) {
      if (with_ == sharing::nobody) {
        detail::update<By, false, typename S::template with<thread_scope>>(cell_, x);
      } else {
        contribute_atomically<By>(cell_, x, with_);
      }
    }
  }

  // Out of line on the host, so that a functor stays small enough for its loop to inline.
  template <class By>
#if defined(FLOATOMIC_PASS_HOST)
  __attribute__((noinline))
#endif
  static KOKKOS_FUNCTION void
  contribute_atomically(T* cell, T x, sharing with) {
    if (with == sharing::block) {
      detail::update<By, false, typename S::template with<block_scope>>(cell, x);
    } else {
      detail::update<By, false, S>(cell, x);
    }
  }

  T* cell_;
  sharing with_;
};

// What a scatter's functor receives: the target, or a private copy of it.
template <class Op, class DataType, class Policy>
struct scatter_accessor {
  using value_type = typename cell_array<DataType>::value_type;
  using element = scatter_element<Op, value_type, Policy>;

  cell_array<DataType> cells;
  sharing with;

  template <class... Indices>
  KOKKOS_FUNCTION element operator()(Indices... indices) const {
    return {cells.data + cells.shape.offset(indices...), with};
  }

  // For kernels written against ScatterView.
  KOKKOS_FUNCTION const scatter_accessor& access() const { return *this; }

  KOKKOS_FUNCTION std::size_t extent(unsigned dimension) const {
    return static_cast<std::size_t>(cells.shape.extents[dimension]);
  }
};

// Lends every call the target itself.
template <class Op, class DataType, class Policy, sharing With>
struct whole_target {
  cell_array<DataType> target;

  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void lend(Use use) const {
    use(scatter_accessor<Op, DataType, Policy>{target, With});
  }
};

// How private copies start, and how they reach the target.
template <class Op, class T, class Policy>
struct private_copy {
  using S = settings_of<Policy>;

  // We know no neutral value for a type's own operator.
  static constexpr bool is_possible = Op::template kind_of<T> != kind::own_operator &&
                                      Op::template kind_of<T> != kind::unsupported &&
                                      (Op::orders || sub_op::kind_of<T> != kind::own_operator);

  // Changes no cell: -0 in a sum, and otherwise what loses to everything, a NaN included.
  template <class U = T>
  static KOKKOS_FUNCTION U neutral() {
    if constexpr (is_indexed<U>) {
      using parts = indexed_parts<U>;
      return U{neutral<typename parts::value_type>(), last_index<typename parts::index_type>};
    } else if constexpr (!is_scalar<U>) {
      members_of<U> parts;
      for (auto& member : parts.at) member = neutral<member_of<U>>();
      return detail::from_bytes<U>(parts);
    } else if constexpr (Op::orders && S::propagates_nan) {
      return detail::extreme_identity<Op, U>();
    } else {
      // This NaN has the sign that integer order replaces.
      using format = float_format<U>;
      constexpr word_of<U> sign = std::is_same_v<Op, min_op> ? 0 : format::sign;
      return detail::from_bytes<U>(word_of<U>{Op::orders ? sign | format::quiet_nan : sign});
    }
  }

  static KOKKOS_FUNCTION T merged(const T& a, const T& b) { return detail::combined<Op, S>(a, b); }

  // Even adding -0 would change the bits of a NaN, or flush a subnormal.
  static KOKKOS_FUNCTION void flush(T* cell, const T& total, sharing with) {
    if (Op::orders || !is_negative_zero(total))
      scatter_element<Op, T, Policy>(cell, with).update(total);
  }

 private:
  template <class U>
  static KOKKOS_FUNCTION bool is_negative_zero([[maybe_unused]] const U& x) {
    bool is_zero = true;
    if constexpr (is_scalar<U>) {
      is_zero = detail::to_word(x) == float_format<U>::sign;
    } else if constexpr (has_members<U>) {
      for (const auto member : detail::from_bytes<members_of<U>>(x).at)
        is_zero &= is_negative_zero(member);
    }
    return is_zero;
  }
};

}  // namespace floatomic::detail
