// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/wide_team_sums.hpp>
#include <floatomic/kokkos/scatter/kernels.hpp>

#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

// A parallel_reduce that keeps its exact sums away from Kokkos.
//
// Problem. On a GPU, Kokkos gives each thread of at least a warp a value in the block's scratch
// memory, and throws if they do not fit. The exact sum of six doubles does not.
//
// Idea. Exact sums need no tree. Each call of the functor gets a sum on its own stack, and then
// adds that to one shared sum by integer atomics. Kokkos reduces whatever other results there are.
//
// Cost. Each call clears and reads its whole sum. The shared one is allocated, and waited for.
namespace floatomic::detail {

template <class Execution>
using team_members = decltype(std::declval<const typename Execution::member_type&>().team_rank());

template <std::size_t Number, class First, class... Rest>
KOKKOS_FORCEINLINE_FUNCTION auto& argument(First& first, [[maybe_unused]] Rest&... rest) {
  if constexpr (Number == 0) {
    return first;
  } else {
    return detail::argument<Number - 1>(rest...);
  }
}

// Stands in for a functor that takes one more value: a Sum, after the first Before of the Values.
template <class Execution, class Functor, class Sum, std::size_t Before, class... Values>
struct with_own_sum : names_value_type<Values...> {
  Functor functor;
  Sum* shared;

  template <class... Arguments>
  KOKKOS_FUNCTION void operator()(Arguments&&... arguments) const {
    constexpr std::size_t after = sizeof...(Values) - Before,
                          leading = sizeof...(Arguments) - after;
    Sum own;
    call(std::make_index_sequence<leading>{}, std::make_index_sequence<after>{}, own, arguments...);
    if constexpr (compiles<team_members, Execution>) {
      // As in Kokkos, the vector lanes of a thread count once.
      const auto& team = detail::argument<leading - Before - 1>(arguments...);
      Kokkos::single(Kokkos::PerThread(team), [&] { share(own); });
    } else {
      share(own);
    }
  }

 private:
  template <std::size_t... Leading, std::size_t... Trailing, class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION void call(std::index_sequence<Leading...> /*leading*/,
                                        std::index_sequence<Trailing...> /*trailing*/, Sum& own,
                                        Arguments&... arguments) const {
    detail::call_functor(functor, detail::argument<Leading>(arguments...)..., own,
                         detail::argument<sizeof...(Leading) + Trailing>(arguments...)...);
  }

  struct atomically {
    template <class Op, class Word>
    static KOKKOS_FUNCTION Word update(Word* word, Word x) {
      return detail::update<Op, true, settings<>>(word, x);
    }
  };

  KOKKOS_FUNCTION void share(const Sum& own) const {
    for (int m = 0; m < sum_members::count<Sum>; ++m)
      sum_members::at(*shared, m)
          .template add_with_signed_words<atomically>(sum_members::at(own, m));
  }
};

// `kept` are the results so far that Kokkos is to reduce. The others have yet to be looked at.
template <class Execution, class Functor, class... Kept>
void reduce_apart(const std::string& label, const Execution& execution, const Functor& functor,
                  const std::tuple<Kept&...>& kept) {
  if constexpr (sizeof...(Kept) == 0) {
    Kokkos::parallel_for(label, execution, functor);
  } else {
    std::apply([&](Kept&... each) { Kokkos::parallel_reduce(label, execution, functor, each...); },
               kept);
  }
}

template <class Execution, class Functor, class... Kept, class Result, class... Others>
void reduce_apart(const std::string& label, const Execution& execution, const Functor& functor,
                  const std::tuple<Kept&...>& kept, Result& result, Others&... others) {
  using Sum = value_in<Result>;
  if constexpr (!is_exact_sum<Sum>) {
    reduce_apart(label, execution, functor, std::tuple_cat(kept, std::tie(result)), others...);
  } else {
    const typename Execution::execution_space space = execution.space();
    const Kokkos::View<Sum, typename Execution::execution_space::memory_space> shared(
        Kokkos::view_alloc(space, std::string("floatomic::reproducible::sum")));
    using plain = with_own_sum<Execution, Functor, Sum, sizeof...(Kept), value_in<Kept>...,
                               value_in<Others>...>;
    using kernel =
        std::conditional_t<compiles<asks_for_scratch, Functor>, with_scratch_request<plain>, plain>;
    reduce_apart(label, execution, kernel{plain{{}, functor, shared.data()}}, kept, others...);

    Sum total;
    const Kokkos::View<Sum, Kokkos::HostSpace> on_host(&total);
    Kokkos::deep_copy(space, on_host, shared);
    space.fence();
    for (int m = 0; m < sum_members::count<Sum>; ++m) sum_members::at(total, m).end_signed_words();
    if constexpr (is_exact_sum<Result>) {
      result = total;
    } else if constexpr (Kokkos::is_view<std::remove_const_t<Result>>::value) {
      Kokkos::deep_copy(space, result, on_host);
    } else if (result.references_scalar()) {
      result.reference() = total;
    } else {
      Kokkos::deep_copy(space, result.view(), on_host);
    }
    space.fence();
  }
}

// Kokkos needs room for 34 values in 48 KiB.
inline constexpr std::size_t widest_gpu_reduction = 1400;

template <class Space, class... Results>
using if_too_wide =
    std::enable_if_t<!runs_on_host<Space> && (is_exact_sum<value_in<Results>> || ...) &&
                     ((sizeof(value_in<Results>) + ...) > widest_gpu_reduction)>;

template <class Execution, class... Results>
using if_too_wide_for =
    if_too_wide<typename std::enable_if_t<Kokkos::is_execution_policy<Execution>::value,
                                          Execution>::execution_space,
                Results...>;

template <class Count, class... Results>
using if_too_wide_for_count =
    if_too_wide<std::enable_if_t<std::is_integral_v<Count>, Kokkos::DefaultExecutionSpace>,
                Results...>;

template <class Execution, class Functor, class... Results>
void reduce_wide(const std::string& label, const Execution& execution, const Functor& functor,
                 Results&... results) {
  if constexpr (std::is_integral_v<Execution>) {
    using range = Kokkos::RangePolicy<>;
    detail::reduce_apart(label, range(0, static_cast<range::index_type>(execution)), functor,
                         std::tuple<>(), results...);
  } else {
    detail::reduce_apart(label, execution, functor, std::tuple<>(), results...);
  }
}

}  // namespace floatomic::detail
