// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/value_types.hpp>

#include <type_traits>

// Some AMD GPUs may use their float add and integer min and max only on coarse-grained memory.
// Kokkos' HIPSpace is that, and its managed and pinned spaces are not. So the library makes the
// promise `coarse_grained` for a View in HIPSpace, unless the user's policy says `any_memory`.
namespace floatomic::detail {

template <class MemorySpace>
inline constexpr bool is_coarse_space = is_named<MemorySpace>("Kokkos::HIPSpace") ||
                                        is_named<MemorySpace>("Kokkos::Experimental::HIPSpace");

// An array that names no memory space promises nothing.
template <class Array, class = void>
inline constexpr bool is_coarse_array = false;
template <class Array>
inline constexpr bool is_coarse_array<Array, std::void_t<typename Array::memory_space>> =
    is_coarse_space<typename Array::memory_space>;

template <class Policy>
struct with_promise {
  using type = Policy;
};
template <class... Options>
struct with_promise<policy<Options...>> {
  using type = std::conditional_t<settings<Options...>::template has<any_memory>,
                                  policy<Options...>, policy<Options..., coarse_grained>>;
};

// The policy for the cells of an array whose type is known.
template <class Array, class Policy>
using policy_for =
    std::conditional_t<is_coarse_array<Array>,
                       typename with_promise<std::remove_cv_t<Policy>>::type, Policy>;

// A scatter target takes a View of any space that its kernel can reach, so it learns the grain only
// when the program runs. It updates under these settings if that turns out coarse. They are S
// itself wherever the promise would change no instruction, so that no code is made twice there.
template <class S, class Promised = typename S::template with<coarse_grained>>
using if_coarse = std::conditional_t<
    !S::template has<any_memory> &&
        can_issue<update_call<max_op, Promised, false>, instruction::max, int, region::global> !=
            can_issue<update_call<max_op, S, false>, instruction::max, int, region::global>,
    Promised, S>;

template <class S>
inline constexpr bool grain_matters = !std::is_same_v<if_coarse<S>, S>;

template <class Op, class S, class T>
KOKKOS_FORCEINLINE_FUNCTION void update_by_grain([[maybe_unused]] bool is_coarse, T* cell,
                                                 const T& x) {
  if constexpr (grain_matters<S>) {
    if (is_coarse) return void(detail::update<Op, false, if_coarse<S>>(cell, x));
  }
  detail::update<Op, false, S>(cell, x);
}

}  // namespace floatomic::detail
