// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/reproducible/reproducible_reduction.hpp>

#include <cstddef>
#include <string>

// Hands the calls of parallel_reduce whose exact sums are too wide for a GPU to reduce_wide.
//
// Each overload is a little more specific than one of Kokkos' own, and so is preferred to it. They
// come for a variable, a reducer and several results; for a policy and a count; and with and
// without a label. Only for several results, a std::size_t count and no literal label is there no
// way to be more specific, and Kokkos then throws.
namespace Kokkos {

template <class Execution, class Functor, class T>
floatomic::detail::if_too_wide_for<Execution, floatomic::exact_sum<T>> parallel_reduce(
    const std::string& label, const Execution& execution, const Functor& functor,
    floatomic::exact_sum<T>& result) {
  floatomic::detail::reduce_wide(label, execution, functor, result);
}

template <class Execution, class Functor, class T>
floatomic::detail::if_too_wide_for<Execution, floatomic::exact_sum<T>> parallel_reduce(
    const Execution& execution, const Functor& functor, floatomic::exact_sum<T>& result) {
  floatomic::detail::reduce_wide("", execution, functor, result);
}

template <class Functor, class T>
floatomic::detail::if_too_wide<DefaultExecutionSpace, floatomic::exact_sum<T>> parallel_reduce(
    const std::string& label, const std::size_t& count, const Functor& functor,
    floatomic::exact_sum<T>& result) {
  floatomic::detail::reduce_wide(label, count, functor, result);
}

template <class Functor, class T>
floatomic::detail::if_too_wide<DefaultExecutionSpace, floatomic::exact_sum<T>> parallel_reduce(
    const std::size_t& count, const Functor& functor, floatomic::exact_sum<T>& result) {
  floatomic::detail::reduce_wide("", count, functor, result);
}

template <class Execution, class Functor, class T, class Space, class Policy>
floatomic::detail::if_too_wide_for<Execution, floatomic::exact_sum<T>> parallel_reduce(
    const std::string& label, const Execution& execution, const Functor& functor,
    const floatomic::Sum<floatomic::exact_sum<T>, Space, Policy>& result) {
  floatomic::detail::reduce_wide(label, execution, functor, result);
}

template <class Execution, class Functor, class T, class Space, class Policy>
floatomic::detail::if_too_wide_for<Execution, floatomic::exact_sum<T>> parallel_reduce(
    const Execution& execution, const Functor& functor,
    const floatomic::Sum<floatomic::exact_sum<T>, Space, Policy>& result) {
  floatomic::detail::reduce_wide("", execution, functor, result);
}

template <class Functor, class T, class Space, class Policy>
floatomic::detail::if_too_wide<DefaultExecutionSpace, floatomic::exact_sum<T>> parallel_reduce(
    const std::string& label, const std::size_t& count, const Functor& functor,
    const floatomic::Sum<floatomic::exact_sum<T>, Space, Policy>& result) {
  floatomic::detail::reduce_wide(label, count, functor, result);
}

template <class Functor, class T, class Space, class Policy>
floatomic::detail::if_too_wide<DefaultExecutionSpace, floatomic::exact_sum<T>> parallel_reduce(
    const std::size_t& count, const Functor& functor,
    const floatomic::Sum<floatomic::exact_sum<T>, Space, Policy>& result) {
  floatomic::detail::reduce_wide("", count, functor, result);
}

template <template <class...> class Execution, class... Traits, class Functor, class First,
          class Second, class... Others>
floatomic::detail::if_too_wide_for<Execution<Traits...>, First, Second, Others...> parallel_reduce(
    const std::string& label, const Execution<Traits...>& execution, const Functor& functor,
    First&& first, Second&& second, Others&&... others) {
  floatomic::detail::reduce_wide(label, execution, functor, first, second, others...);
}

template <template <class...> class Execution, class... Traits, class Functor, class First,
          class Second, class... Others>
floatomic::detail::if_too_wide_for<Execution<Traits...>, First, Second, Others...> parallel_reduce(
    const Execution<Traits...>& execution, const Functor& functor, First&& first, Second&& second,
    Others&&... others) {
  floatomic::detail::reduce_wide("", execution, functor, first, second, others...);
}

template <class Label, class Count, class Functor, class First, class Second, class... Others>
floatomic::detail::if_too_wide_for_count<Count, First, Second, Others...> parallel_reduce(
    const Label& label, Count count, const Functor& functor, First&& first, Second&& second,
    Others&&... others) {
  floatomic::detail::reduce_wide(label, count, functor, first, second, others...);
}

template <class Count, class Functor, class First, class Second, class... Others>
floatomic::detail::if_too_wide_for_count<Count, First, Second, Others...> parallel_reduce(
    Count count, const Functor& functor, First&& first, Second&& second, Others&&... others) {
  floatomic::detail::reduce_wide("", count, functor, first, second, others...);
}

}  // namespace Kokkos
