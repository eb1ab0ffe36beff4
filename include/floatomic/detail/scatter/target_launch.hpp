// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/exact_reduction.hpp>
#include <floatomic/detail/scatter/target.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

// Runs one call of parallel_scatter: it hands the functor an accessor for each target, through the
// same launch as parallel_for.
namespace floatomic::detail {

// The functor gets indices as wide as the count. Kokkos gets wider ones where it needs them: it
// rounds a count up to whole blocks, in the type of the index.
template <class Index, class Functor>
struct with_index_type : adaptor<Functor> {
  using adaptor<Functor>::adaptor;

  template <class WideIndex, class... Arguments>
  FLOATOMIC_LEADS_TO_FUNCTOR KOKKOS_INLINE_FUNCTION void operator()(WideIndex wide,
                                                                    Arguments&... arguments) const {
    const auto index = static_cast<Index>(wide);
    detail::call_functor(this->users_functor(), index, arguments...);
  }
};

// What a kernel knows about all its targets when it is compiled. The functor is compiled once for
// each answer, so a mix of routes has to share the general one.
enum class known { nothing, plain_rows, copied_rows };

template <std::size_t Number, class Call>
struct numbered_target {
  decltype(Call::to) target_destination;

  static bool fits(const Call& call, known facts) {
    const auto simplest =
        detail::simplest_shape<typename Call::data_type>(call.to.shape, packing::row_major);
    return call.to.way == (facts == known::copied_rows ? route::copy : route::plain) &&
           call.to.shape.is_indexed_like(simplest);
  }

  template <known Facts>
  KOKKOS_FORCEINLINE_FUNCTION typename Call::accessor target_accessor() const {
    if constexpr (Facts == known::nothing) {
      return typename Call::accessor(target_destination);
    } else {
      auto to =
          target_destination.template known_packed<typename Call::data_type>(packing::row_major);
      to.way = Facts == known::copied_rows ? route::copy : route::plain;
      return typename Call::accessor(to);
    }
  }
};

template <class... Types>
struct type_list {};

template <known Facts, class Functor, class Targets, class... Values>
struct with_accessors;

template <known Facts, class Functor, class... Targets, class... Values>
struct with_accessors<Facts, Functor, type_list<Targets...>, Values...>
    : Targets..., adaptor<Functor, Values...> {
  template <class... Calls>
  explicit with_accessors(const Functor& users_own, const Calls&... calls)
      : Targets{calls.to}..., adaptor<Functor, Values...>(users_own) {}

  // Kokkos passes a point, of one or more arguments, and then the values.
  template <class... Arguments>
  FLOATOMIC_FLATTEN KOKKOS_INLINE_FUNCTION void operator()(Arguments&&... arguments) const {
    call(std::make_index_sequence<sizeof...(Arguments) + sizeof...(Targets)>{}, arguments...,
         static_cast<const Targets&>(*this).template target_accessor<Facts>()...);
  }

 private:
  template <class Places, class... Arguments>
  FLOATOMIC_LEADS_TO_FUNCTOR KOKKOS_INLINE_FUNCTION void call(Places places,
                                                              Arguments&&... arguments) const {
    detail::call_inserting<sizeof...(Values), sizeof...(Targets)>(this->users_functor(), places,
                                                                  arguments...);
  }
};

template <known Facts, class... Targets, class Execution, class Functor, class... Calls,
          class... Results>
launch_report launch_knowing(const std::string& label, const Execution& execution,
                             const Functor& functor, const std::tuple<const Calls&...>& calls,
                             Results&... results) {
  using kernel_type = with_accessors<Facts, Functor, type_list<Targets...>, value_in<Results>...>;
  const auto kernel =
      std::apply([&](const Calls&... each) { return kernel_type(functor, each...); }, calls);
  if constexpr (sizeof...(Results) == 0) {
    return detail::launch<false>(label, execution, kernel);
  } else if constexpr (sizeof...(Results) == 1) {
    return detail::reduce(label, execution, kernel, results...);
  } else {
    return detail::reduce(label, execution, kernel, detail::as_reducer(results)...);
  }
}

// Gives the first target's method.
template <class Execution, class Functor, class... Calls, std::size_t... Number, class... Results>
scatter_method run_calls(const std::string& label, const Execution& execution,
                         const Functor& functor, const std::tuple<const Calls&...>& calls,
                         std::index_sequence<Number...> /*targets*/, Results&... results) {
  const auto run = [&](auto facts) {
    return detail::launch_knowing<decltype(facts)::value, numbered_target<Number, Calls>...>(
        label, execution, functor, calls, results...);
  };
  const auto all_fit = [&](known facts) {
    return (numbered_target<Number, Calls>::fits(std::get<Number>(calls), facts) && ...);
  };
  const auto& first = std::get<0>(calls);
  scatter_method method = first.method;
  if constexpr (runs_on_host<typename Execution::execution_space>) {
    if (all_fit(known::copied_rows)) {
      run(std::integral_constant<known, known::copied_rows>{});
    } else if (all_fit(known::plain_rows)) {
      run(std::integral_constant<known, known::plain_rows>{});
    } else {
      run(std::integral_constant<known, known::nothing>{});
    }
  } else {
    [[maybe_unused]] const launch_report report =
        run(std::integral_constant<known, known::nothing>{});
    if constexpr (decltype(first.to)::has_senders) {
      if (report.first_array == first.to.cells.array().data) method = report.method;
    }
  }
  // An error leaves all reproducible targets as they were. The others may have had their updates
  // already, and so get them by every method.
  ((Calls::can_fail ? void() : std::get<Number>(calls).finish()), ...);
  (std::get<Number>(calls).check(), ...);
  ((Calls::can_fail ? std::get<Number>(calls).finish() : void()), ...);
  return method;
}

template <class Space>
host_facts facts_of_host([[maybe_unused]] const Space& space, std::int64_t calls) {
  if constexpr (runs_on_host<Space>) {
    const thread_count threads = detail::count_threads(space);
    return {threads.expected, threads.expected == 1 && threads.is_limit, calls,
            detail::is_only_thread()};
  } else {
    return {};
  }
}

template <class Execution, class Functor, class Arguments, std::size_t... Target,
          std::size_t... Result>
scatter_method scatter_to(const std::string& label, const Execution& execution,
                          [[maybe_unused]] const Functor& functor,
                          [[maybe_unused]] const Arguments& arguments,
                          [[maybe_unused]] std::index_sequence<Target...> targets,
                          std::index_sequence<Result...> /*results*/) {
  using Space = typename Execution::execution_space;
  constexpr bool spaces_agree =
      (std::is_same_v<Space, typename std::decay_t<
                                 std::tuple_element_t<Target, Arguments>>::execution_space> &&
       ...);
  static_assert(spaces_agree,
                "floatomic: the execution policy and the scatter target name different execution "
                "spaces; give the target the policy's space as its second template argument");
  if constexpr (spaces_agree) {
    const Space space = execution.space();
    std::int64_t calls = unknown_count;
    if constexpr (is_numbered<Execution>) calls = detail::numbered(execution).size();
    const host_facts host = detail::facts_of_host(space, calls);
    const auto run = [&](const auto&... each) {
      return detail::run_calls(label, execution, functor, std::tie(each...), targets,
                               std::get<sizeof...(Target) + Result>(arguments)...);
    };
    return run(typename std::decay_t<std::tuple_element_t<Target, Arguments>>::call(
        std::get<Target>(arguments), label, space, host)...);
  } else {
    return scatter_method::automatic;
  }
}

template <class T>
using adds_to_itself = decltype(std::declval<T&>() += std::declval<const T&>());

template <class Argument, class Result = std::decay_t<Argument>>
constexpr bool is_result() {
  if constexpr (Kokkos::is_view<Result>::value) {
    return data_type_parts<typename Result::data_type>::rank == 0;
  } else {
    return is_a_reducer<Result> ||
           (std::is_same_v<Argument, Result&> && compiles<adds_to_itself, Result>);
  }
}

template <class Functor>
using names_join = decltype(&Functor::join);
template <class Functor>
using names_final = decltype(&Functor::final);
template <class Functor>
inline constexpr bool has_join_or_final =
    compiles<names_join, Functor> || compiles<names_final, Functor>;

template <class... Arguments>
constexpr std::size_t count_leading_targets() {
  std::size_t count = 0;
  bool is_leading = true;
  ((is_leading &= is_target<Arguments>, count += is_leading ? 1 : 0), ...);
  return count;
}

// Sorts the last arguments into targets and results, and refuses the rest.
template <class Execution, class Functor, class... Arguments>
scatter_method scatter([[maybe_unused]] const std::string& label,
                       [[maybe_unused]] const Execution& execution,
                       [[maybe_unused]] const Functor& functor,
                       [[maybe_unused]] Arguments&&... arguments) {
  constexpr std::size_t targets = count_leading_targets<Arguments...>();
  constexpr std::size_t results = (std::size_t{is_result<Arguments>()} + ... + 0);
  constexpr bool has_bare_array =
      ((is_kokkos_array<std::decay_t<Arguments>> && !is_result<Arguments>()) || ...);
  constexpr bool is_sorted = targets > 0 && targets + results == sizeof...(Arguments);
  constexpr bool is_policy =
      std::is_integral_v<Execution> || Kokkos::is_execution_policy<Execution>::value;
  static_assert(
      !has_bare_array,
      "floatomic: the last argument names the operation too; write ScatterSum<double*>(view)");
  static_assert(is_sorted || has_bare_array,
                "floatomic: after the functor come one or more targets, such as "
                "ScatterSum<double*>(view), and then any reducers");
  static_assert(is_policy || !is_sorted,
                "floatomic: before the functor comes a count, or a Range, MDRange or Team policy");
  static_assert(can_derive_from<Functor> || results != 1 || (is_a_reducer<Arguments> || ...) ||
                    !has_join_or_final<Functor>,
                "floatomic: parallel_scatter reaches a functor's join and final by deriving from "
                "it, so its class cannot be final");
  if constexpr (is_sorted && is_policy) {
    const auto all = std::tie(arguments...);
    const auto run = [&](const auto& policy, const auto& body) {
      return detail::scatter_to(label, policy, body, all, std::make_index_sequence<targets>{},
                                std::make_index_sequence<results>{});
    };
    if constexpr (std::is_integral_v<Execution>) {
      using first = std::decay_t<std::tuple_element_t<0, std::tuple<Arguments...>>>;
      using index = std::conditional_t<sizeof(Execution) <= 4, decltype(+execution), std::int64_t>;
      using wide = std::conditional_t<std::is_same_v<index, int>, unsigned, std::int64_t>;
      using range = Kokkos::RangePolicy<typename first::execution_space, Kokkos::IndexType<wide>>;
      return run(range(0, execution > 0 ? static_cast<wide>(execution) : 0),
                 with_index_type<index, Functor>(functor));
    } else {
      return run(execution, functor);
    }
  } else {
    return scatter_method::automatic;
  }
}

}  // namespace floatomic::detail
