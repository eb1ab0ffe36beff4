// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/launch.hpp>

#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

// Keeps exact sums away from Kokkos where they are too wide for it.
//
// Problem. On a GPU, Kokkos gives each thread of a block a value in scratch memory, and throws if
// they do not fit. The exact sum of six doubles does not, nor that of one in an MDRange's tile.
//
// Idea. Exact sums need no tree. Each call of the functor gets a sum on its own stack, and then
// adds that to one shared sum by integer atomics. Kokkos reduces whatever other results there are.
//
// Cost. Each call clears and reads its whole sum. The shared one is allocated, and waited for.
namespace floatomic::detail {

template <class Execution>
using team_members = decltype(std::declval<const typename Execution::member_type&>().team_rank());

// Adaptors nest, and the functor keeps their bases apart.
template <class Sum, class Functor>
struct shared_sum {
  Sum* shared_exact_sum;
};

// Stands in for a functor that takes one more value: a Sum, after the first Before of the Values.
template <class Execution, class Functor, class Sum, std::size_t Before, class... Values>
struct with_own_sum : shared_sum<Sum, Functor>, adaptor<Functor, Values...> {
  using shared = shared_sum<Sum, Functor>;

  with_own_sum(Sum* own_total, const Functor& users_own)
      : shared_sum<Sum, Functor>{own_total}, adaptor<Functor, Values...>(users_own) {}

  template <class... Arguments>
  KOKKOS_FUNCTION void operator()(Arguments&&... arguments) const {
    Sum own;
    detail::call_inserting<sizeof...(Values) - Before, 1>(
        this->users_functor(), std::make_index_sequence<sizeof...(Arguments) + 1>{}, arguments...,
        own);
    if constexpr (compiles<team_members, Execution>) {
      // As in Kokkos, the vector lanes of a thread count once.
      const auto& team =
          detail::argument<sizeof...(Arguments) - sizeof...(Values) - 1>(arguments...);
      Kokkos::single(Kokkos::PerThread(team), [&] { share(own); });
    } else {
      share(own);
    }
  }

 private:
  struct atomically {
    template <class Op, class Word>
    static KOKKOS_FUNCTION Word update(Word* word, Word x) {
      return detail::update<Op, true, settings<>>(word, x);
    }
  };

  KOKKOS_FUNCTION void share(const Sum& own) const {
    for (int m = 0; m < sum_members::count<Sum>; ++m)
      sum_members::at(*shared::shared_exact_sum, m)
          .template add_with_signed_words<atomically>(sum_members::at(own, m));
  }
};

template <class Functor, class... Arguments>
using calls_final = decltype(std::declval<const Functor&>().final(std::declval<Arguments&>()...));

// As in Kokkos, only a lone result that is no reducer gets the functor's `final`.
template <class Functor, class Tag, class Sum, bool GetsFinal>
struct end_sum {
  Sum* sum;
  Functor functor;

  KOKKOS_FUNCTION void operator()(std::int64_t /*index*/) const {
    for (int m = 0; m < sum_members::count<Sum>; ++m) sum_members::at(*sum, m).end_signed_words();
    if constexpr (GetsFinal && compiles<calls_final, Functor, Tag, Sum>) {
      functor.final(Tag{}, *sum);
    } else if constexpr (GetsFinal && compiles<calls_final, Functor, Sum>) {
      functor.final(*sum);
    }
  }
};

// `kept` are the reducers so far that Kokkos is to serve. The others have yet to be looked at.
template <bool GetsFinal, class Execution, class Functor, class... Kept>
launch_report reduce_apart(const std::string& label, const Execution& execution,
                           const Functor& functor, const std::tuple<Kept...>& kept) {
  return std::apply(
      [&](const Kept&... each) {
        return detail::launch<(sizeof...(Kept) > 0)>(label, execution, functor, each...);
      },
      kept);
}

template <bool GetsFinal, class Execution, class Functor, class... Kept, class Reducer,
          class... Others>
launch_report reduce_apart(const std::string& label, const Execution& execution,
                           const Functor& functor, const std::tuple<Kept...>& kept,
                           const Reducer& reducer, const Others&... others) {
  using Sum = value_in<Reducer>;
  using Space = typename Execution::execution_space;
  if constexpr (!is_exact_sum<Sum>) {
    return reduce_apart<false>(label, execution, functor,
                               std::tuple_cat(kept, std::make_tuple(reducer)), others...);
  } else {
    const Space space = execution.space();
    const Kokkos::View<Sum, typename Space::memory_space> shared(
        Kokkos::view_alloc(space, std::string("floatomic::reproducible::sum")));
    using kernel = with_own_sum<Execution, Functor, Sum, sizeof...(Kept), value_in<Kept>...,
                                value_in<Others>...>;
    const launch_report report =
        reduce_apart<false>(label, execution, kernel(shared.data(), functor), kept, others...);
    Kokkos::parallel_for(
        "floatomic::reproducible::end", long_range<Space>(space, 0, 1),
        end_sum<Functor, typename Execution::work_tag, Sum, GetsFinal>{shared.data(), functor});
    Kokkos::deep_copy(space, reducer.view(), shared);
    space.fence();
    return report;
  }
}

// Kokkos needs room in 48 KiB for 34 values, or for those of an MDRange's whole tile.
template <class Execution>
inline constexpr std::size_t widest_gpu_reduction =
    is_numbered<Execution> && !is_range<Execution> ? 0 : 1400;

template <class Execution, class Functor, class... Results>
launch_report reduce(const std::string& label, const Execution& execution, const Functor& functor,
                     Results&&... results) {
  constexpr bool is_lone_and_bare = sizeof...(Results) == 1 && !(is_a_reducer<Results> || ...);
  if constexpr (!has_exact_sum<Results...>) {
    return detail::launch<true>(label, execution, functor, std::forward<Results>(results)...);
  } else if constexpr (!runs_on_host<typename Execution::execution_space> &&
                       reduced_bytes<Results...> > widest_gpu_reduction<Execution>) {
    return detail::reduce_apart<is_lone_and_bare>(label, execution, functor, std::tuple<>(),
                                                  detail::as_reducer(results)...);
  } else if constexpr (is_lone_and_bare) {
    // A View keeps the functor's own init, join and final in play, and passes the guard.
    const launch_report report =
        detail::launch<true>(label, execution, functor, detail::as_reducer(results).view()...);
    if ((is_exact_sum<std::decay_t<Results>> && ...)) execution.space().fence();
    return report;
  } else {
    return detail::launch<true>(label, execution, functor, detail::as_reducer(results)...);
  }
}

}  // namespace floatomic::detail
