// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/space.hpp>
#include <floatomic/detail/scatter/launch/adaptor.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

// The points of an execution policy, numbered from 0, so that loops of our own can visit them.
namespace floatomic::detail {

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
  for (std::size_t d = 0; d < policy::rank; ++d) {
    points.lower[d] = static_cast<std::int64_t>(lower[d]);
    points.extents[d] = static_cast<std::int64_t>(upper[d]) - points.lower[d];
  }
  return points;
}

template <class Execution>
inline constexpr bool is_range = false;
template <class... Traits>
inline constexpr bool is_range<Kokkos::RangePolicy<Traits...>> = true;

template <class Execution>
inline constexpr bool has_teams = false;
template <class... Traits>
inline constexpr bool has_teams<Kokkos::TeamPolicy<Traits...>> = true;

template <class Execution>
using numbered_type = decltype(detail::numbered(std::declval<Execution>()));

template <class Execution>
inline constexpr bool is_numbered = compiles<numbered_type, Execution>;

template <class Policy>
using tunes_tiles = decltype(std::declval<const Policy&>().m_tune_tile_size);

// Whether the policy leaves the size of its blocks to the launch. No public member tells that of an
// MDRangePolicy, and where this one is gone, the answer is no.
template <class Policy>
bool leaves_blocks_open([[maybe_unused]] const Policy& policy) {
  if constexpr (compiles<tunes_tiles, Policy>) {
    return policy.m_tune_tile_size;
  } else {
    return is_range<Policy>;
  }
}

}  // namespace floatomic::detail
