// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_Core.hpp>
#include <floatomic/detail/meaning/value_kind.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

// Calling a scatter's functor: under the user's execution policy, or from loops of our own.
namespace floatomic::detail {

template <class Space>
using long_range = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;

// A count stands for a range, as in Kokkos, with an index as wide as the count.
template <class Space, class Execution>
auto as_execution_policy(const Execution& execution) {
  if constexpr (std::is_integral_v<Execution>) {
    using index = std::conditional_t<sizeof(Execution) <= 4, decltype(+execution), std::int64_t>;
    return Kokkos::RangePolicy<Space, Kokkos::IndexType<index>>(0, static_cast<index>(execution));
  } else {
    return execution;
  }
}

// As in Kokkos, the functor's parameter decides the type of an index.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
template <class Functor, class... Arguments>
FLOATOMIC_FLATTEN KOKKOS_FORCEINLINE_FUNCTION void call_functor(const Functor& functor,
                                                                const Arguments&... arguments) {
  functor(arguments...);
}
#pragma GCC diagnostic pop

// Passes on what Kokkos gives, and adds the accessor that the source lends.
template <class Functor, class Source>
struct with_accessor {
  Functor functor;
  Source source;

  template <class... Arguments>
  FLOATOMIC_FLATTEN KOKKOS_INLINE_FUNCTION void operator()(const Arguments&... arguments) const {
    source.lend(
        [&](const auto& accessor) { detail::call_functor(functor, arguments..., accessor); });
  }
};

template <class Functor>
using asks_for_scratch = decltype(std::declval<const Functor&>().team_shmem_size(1));

template <class Kernel>
struct with_scratch_request : Kernel {
  auto team_shmem_size(int team_size) const { return this->functor.team_shmem_size(team_size); }
};

template <class Execution, class Functor, class Source>
void for_each_with(const std::string& label, const Execution& execution, const Functor& functor,
                   const Source& source) {
  using plain = with_accessor<Functor, Source>;
  using kernel =
      std::conditional_t<compiles<asks_for_scratch, Functor>, with_scratch_request<plain>, plain>;
  Kokkos::parallel_for(label, execution, kernel{plain{functor, source}});
}

// A range of any rank, with its points numbered from 0.
template <class Tag, class Index, int Rank>
struct numbered_range {
  static constexpr int rank = Rank;
  std::int64_t lower[Rank], extents[Rank];

  std::int64_t size() const {
    std::int64_t points = 1;
    for (const std::int64_t extent : extents) points *= extent > 0 ? extent : 0;
    return points;
  }

  // The first index runs fastest, as a GPU's default layout wants.
  template <int Done = 0, class Functor, class Accessor, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION void call(const Functor& functor, const Accessor& accessor,
                                        std::int64_t number, Indices... indices) const {
    if constexpr (Done < Rank) {
      const std::int64_t along = Done + 1 == Rank ? number : number % extents[Done];
      call<Done + 1>(functor, accessor, Done + 1 == Rank ? 0 : number / extents[Done], indices...,
                     static_cast<Index>(lower[Done] + along));
    } else if constexpr (std::is_void_v<Tag>) {
      detail::call_functor(functor, indices..., accessor);
    } else {
      detail::call_functor(functor, Tag{}, indices..., accessor);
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

template <class... Traits>
auto numbered(const Kokkos::MDRangePolicy<Traits...>& range) {
  using policy = Kokkos::MDRangePolicy<Traits...>;
  numbered_range<typename policy::work_tag, typename policy::index_type, policy::rank> points{};
  for (int d = 0; d < policy::rank; ++d) {
    points.lower[d] = range.m_lower[d];
    points.extents[d] = range.m_upper[d] - range.m_lower[d];
  }
  return points;
}

template <class Execution>
using numbered_type = decltype(detail::numbered(std::declval<Execution>()));

}  // namespace floatomic::detail
