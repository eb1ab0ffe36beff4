// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/core.hpp>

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

}  // namespace floatomic::detail
