// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/space.hpp>
#include <floatomic/kokkos/value_types.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

// The points of an execution policy, numbered from 0, so that loops of our own can visit them.
namespace floatomic::detail {

// A count in place of a policy. The functor gets indices as wide as the count. Kokkos gets wider
// ones where it needs them: it rounds a count up to whole blocks, in the type of the index.
template <class Space, class Count>
struct counted_range {
  using index = std::conditional_t<sizeof(Count) <= 4, decltype(+Count{}), std::int64_t>;
  using wide_index = std::conditional_t<std::is_same_v<index, int>, unsigned, std::int64_t>;
  using policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<wide_index>>;

  static policy of(Count count) {
    return policy(0, count > 0 ? static_cast<wide_index>(count) : 0);
  }
};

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

template <class Index, class Functor>
struct with_index_type {
  Functor functor;

  template <class WideIndex, class... Arguments>
  FLOATOMIC_LEADS_TO_FUNCTOR KOKKOS_INLINE_FUNCTION void operator()(WideIndex wide,
                                                                    Arguments&... arguments) const {
    const auto index = static_cast<Index>(wide);
    detail::call_functor(functor, index, arguments...);
  }
};

template <class Tag, class Index, int Rank, bool IsLastFastest = false>
struct numbered_range {
  std::int64_t lower[Rank], extents[Rank];

  std::int64_t size() const {
    std::int64_t points = 1;
    for (const std::int64_t extent : extents) points *= extent > 0 ? extent : 0;
    return points;
  }

  // Calls the functor with the point's tag and indices, and then the rest.
  template <class Functor, class... Rest>
  FLOATOMIC_LEADS_TO_FUNCTOR KOKKOS_INLINE_FUNCTION void call(const Functor& functor,
                                                              std::int64_t number,
                                                              Rest&... rest) const {
    call_with(std::make_integer_sequence<int, Rank>{}, functor, number, rest...);
  }

 private:
  template <int... Dimension, class Functor, class... Rest>
  FLOATOMIC_LEADS_TO_FUNCTOR KOKKOS_INLINE_FUNCTION void call_with(
      std::integer_sequence<int, Dimension...> /*all*/, const Functor& functor, std::int64_t number,
      Rest&... rest) const {
    Index at[Rank];
    for (int step = 0; step < Rank - 1; ++step) {
      const int d = IsLastFastest ? Rank - 1 - step : step;
      at[d] = static_cast<Index>(lower[d] + number % extents[d]);
      number /= extents[d];
    }
    constexpr int slowest = IsLastFastest ? 0 : Rank - 1;
    at[slowest] = static_cast<Index>(lower[slowest] + number);
    if constexpr (std::is_void_v<Tag>) {
      detail::call_functor(functor, static_cast<const Index&>(at[Dimension])..., rest...);
    } else {
      const Tag tag{};
      detail::call_functor(functor, tag, static_cast<const Index&>(at[Dimension])..., rest...);
    }
  }
};

template <class... Traits>
auto numbered(const Kokkos::RangePolicy<Traits...>& range) {
  using policy = Kokkos::RangePolicy<Traits...>;
  const auto begin = static_cast<std::int64_t>(range.begin());
  return numbered_range<typename policy::work_tag, typename policy::index_type, 1>{
      {begin}, {static_cast<std::int64_t>(range.end()) - begin}};
}

// Kokkos has had the corners of an MDRangePolicy as data members, and is to hide them.
template <class Policy>
using corner_functions = decltype(std::declval<const Policy&>().lower());

template <class Policy>
auto corners_of(const Policy& range) {
  if constexpr (compiles<corner_functions, Policy>) {
    return std::make_pair(range.lower(), range.upper());
  } else {
    return std::make_pair(range.m_lower, range.m_upper);
  }
}

template <class... Traits>
auto numbered(const Kokkos::MDRangePolicy<Traits...>& range) {
  using policy = Kokkos::MDRangePolicy<Traits...>;
  const auto [lower, upper] = detail::corners_of(range);
  constexpr bool is_last_fastest = policy::inner_direction == Kokkos::Iterate::Right;
  numbered_range<typename policy::work_tag, typename policy::index_type, policy::rank,
                 is_last_fastest>
      points{};
  for (int d = 0; d < policy::rank; ++d) {
    points.lower[d] = static_cast<std::int64_t>(lower[d]);
    points.extents[d] = static_cast<std::int64_t>(upper[d]) - points.lower[d];
  }
  return points;
}

template <class Execution>
using numbered_type = decltype(detail::numbered(std::declval<Execution>()));

template <class Execution>
inline constexpr bool is_numbered = compiles<numbered_type, Execution>;

template <class Execution>
inline constexpr bool is_static_range = false;
template <class... Traits>
inline constexpr bool is_static_range<Kokkos::RangePolicy<Traits...>> =
    std::is_same_v<typename Kokkos::RangePolicy<Traits...>::schedule_type::type, Kokkos::Static>;

}  // namespace floatomic::detail
