// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/core.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

// The parts of the kernels that stand in for a user's functor.
namespace floatomic::detail {

// As in Kokkos, the functor's parameter decides the type of an index.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
template <class Functor, class... Arguments>
FLOATOMIC_FLATTEN FLOATOMIC_LEADS_TO_FUNCTOR KOKKOS_INLINE_FUNCTION void call_functor(
    const Functor& functor, Arguments&... arguments) {
  functor(arguments...);
}
#pragma GCC diagnostic pop

template <std::size_t Number, class First, class... Rest>
KOKKOS_FORCEINLINE_FUNCTION auto& argument(First& first, [[maybe_unused]] Rest&... rest) {
  if constexpr (Number == 0) {
    return first;
  } else {
    return detail::argument<Number - 1>(rest...);
  }
}

// Calls the functor with its last Inserted arguments moved before the Trailing that precede them.
template <std::size_t Trailing, std::size_t Inserted, class Functor, std::size_t... Place,
          class... Arguments>
FLOATOMIC_LEADS_TO_FUNCTOR KOKKOS_INLINE_FUNCTION void call_inserting(
    const Functor& functor, std::index_sequence<Place...> /*all*/, Arguments&... arguments) {
  constexpr std::size_t leading = sizeof...(Arguments) - Trailing - Inserted;
  detail::call_functor(functor, detail::argument<(Place < leading              ? Place
                                                  : Place < leading + Inserted ? Place + Trailing
                                                                               : Place - Inserted)>(
                                    arguments...)...);
}

template <class Functor>
using names_scratch = decltype(std::declval<const Functor&>().team_shmem_size(1));

template <class Functor>
using names_plain_scratch = decltype(std::declval<const Functor&>().shmem_size(1));

template <class Functor>
inline constexpr bool can_derive_from = std::is_class_v<Functor> && !std::is_final_v<Functor>;

// A kernel derives from the functor, and so has its init, join, final and team_shmem_size. Under
// nvcc a lambda has another type in each pass, so it must be the last base, with no member after
// it.
template <class Functor, bool = can_derive_from<Functor>, bool = compiles<names_scratch, Functor>>
struct functor_base : Functor {
  explicit functor_base(const Functor& users_own) : Functor(users_own) {}
  KOKKOS_FORCEINLINE_FUNCTION const Functor& users_functor() const { return *this; }
};

template <class Functor>
struct functor_base<Functor, false, false> {
  explicit functor_base(const Functor& functor) : functor_(functor) {}
  KOKKOS_FORCEINLINE_FUNCTION const Functor& users_functor() const { return functor_; }

 private:
  Functor functor_;
};

template <class Functor>
struct functor_base<Functor, false, true> : functor_base<Functor, false, false> {
  using functor_base<Functor, false, false>::functor_base;
  auto team_shmem_size(int team_size) const {
    return this->users_functor().team_shmem_size(team_size);
  }
};

// Kokkos 3 asks a functor for the type that it reduces.
template <class Functor, class... Values>
struct adaptor : functor_base<Functor> {
  using functor_base<Functor>::functor_base;
};
template <class Functor, class Value>
struct adaptor<Functor, Value> : functor_base<Functor> {
  using functor_base<Functor>::functor_base;
  using value_type = Value;
};

}  // namespace floatomic::detail
