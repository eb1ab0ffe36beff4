// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/driver.hpp>

#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

// Sorts the last arguments of parallel_scatter into targets and reducers, and refuses the rest.
namespace floatomic::detail {

// The base of every target. A target has an `execution_space`, and a friend `make_job(target,
// space)`.
struct target_tag {};

template <class Argument>
inline constexpr bool is_target = std::is_base_of_v<target_tag, std::decay_t<Argument>>;

// What parallel_reduce does with a bare variable or View: it starts from T{} and joins by +=.
template <class T, class MemorySpace>
class implied_sum {
 public:
  using reducer = implied_sum;
  using value_type = T;
  using result_view_type = Kokkos::View<T, MemorySpace>;

  explicit implied_sum(T& result) : result_(&result), is_scalar_(true) {}
  explicit implied_sum(const result_view_type& result) : result_(result), is_scalar_(false) {}

  KOKKOS_FUNCTION void init(T& value) const { value = T{}; }
  KOKKOS_FUNCTION void join(T& into, const T& from) const { into += from; }
#if KOKKOS_VERSION < 30700
  KOKKOS_FUNCTION void join(volatile T& into, const volatile T& from) const {
    join(const_cast<T&>(into), const_cast<const T&>(from));
  }
#endif

  KOKKOS_FUNCTION T& reference() const { return *result_.data(); }
  KOKKOS_FUNCTION result_view_type view() const { return result_; }
  KOKKOS_FUNCTION bool references_scalar() const { return is_scalar_; }

 private:
  result_view_type result_;
  bool is_scalar_;
};

template <class Result>
using reducer_members = decltype(std::declval<typename Result::reducer>().view());
template <class T>
using adds_to_itself = decltype(std::declval<T&>() += std::declval<const T&>());
template <class Functor, class T>
using joins_itself =
    decltype(std::declval<const Functor&>().join(std::declval<T&>(), std::declval<const T&>()));
template <class Functor, class T>
inline constexpr bool has_join = compiles<joins_itself, Functor, T>;
template <class Index, class Functor, class T>
inline constexpr bool has_join<with_index_type<Index, Functor>, T> = has_join<Functor, T>;

template <class Argument, class Result = std::decay_t<Argument>>
constexpr bool is_result() {
  if constexpr (Kokkos::is_view<Result>::value) {
    return data_type_parts<typename Result::data_type>::rank == 0;
  } else {
    return compiles<reducer_members, Result> ||
           (std::is_same_v<Argument, Result&> && compiles<adds_to_itself, Result>);
  }
}

template <class Functor, class Result>
auto as_reducer(Result& result) {
  if constexpr (compiles<reducer_members, std::remove_const_t<Result>>) {
    return result;
  } else {
    auto sum = [&] {
      if constexpr (Kokkos::is_view<std::remove_const_t<Result>>::value) {
        return implied_sum<typename Result::value_type, typename Result::memory_space>(result);
      } else {
        return implied_sum<Result, Kokkos::HostSpace>(result);
      }
    }();
    static_assert(!has_join<Functor, typename decltype(sum)::value_type>,
                  "floatomic: parallel_scatter does not call a functor's join; pass a reducer");
    return sum;
  }
}

template <class... Arguments>
constexpr std::size_t count_leading_targets() {
  std::size_t count = 0;
  bool is_leading = true;
  ((is_leading &= is_target<Arguments>, count += is_leading ? 1 : 0), ...);
  return count;
}

template <class Execution, class Functor, class Arguments, std::size_t... Target,
          std::size_t... Result>
scatter_method scatter_to(const std::string& label, const Execution& execution,
                          [[maybe_unused]] const Functor& functor,
                          [[maybe_unused]] const Arguments& arguments,
                          std::index_sequence<Target...> /*targets*/,
                          std::index_sequence<Result...> /*results*/) {
  using space_type = typename Execution::execution_space;
  constexpr bool spaces_agree =
      (std::is_same_v<space_type, typename std::decay_t<
                                      std::tuple_element_t<Target, Arguments>>::execution_space> &&
       ...);
  static_assert(spaces_agree,
                "floatomic: the execution policy and the scatter target name different execution "
                "spaces; give the target the policy's space as its second template argument");
  if constexpr (spaces_agree) {
    const auto run = [&](const auto&... reducers) {
      return scatter_driver<Execution, Functor, std::decay_t<decltype(reducers)>...>(
                 label, execution, functor, reducers...)
          .run(make_job(std::get<Target>(arguments), space_type(execution.space()))...);
    };
    return run(detail::as_reducer<Functor>(std::get<sizeof...(Target) + Result>(arguments))...);
  } else {
    return scatter_method::automatic;
  }
}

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
  if constexpr (is_sorted && is_policy) {
    const auto all = std::tie(arguments...);
    const auto run = [&](const auto& policy, const auto& body) {
      return detail::scatter_to(label, policy, body, all, std::make_index_sequence<targets>{},
                                std::make_index_sequence<results>{});
    };
    if constexpr (std::is_integral_v<Execution>) {
      using first = std::decay_t<std::tuple_element_t<0, std::tuple<Arguments...>>>;
      using range = counted_range<typename first::execution_space, Execution>;
      return run(range::of(execution), with_index_type<typename range::index, Functor>{functor});
    } else {
      return run(execution, functor);
    }
  } else {
    return scatter_method::automatic;
  }
}

}  // namespace floatomic::detail
