// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_ScatterView.hpp>
#include <floatomic/detail/scatter/parallel.hpp>
#include <floatomic/detail/scatter/view_members.hpp>

#include <type_traits>

namespace floatomic {

/// Kokkos::Experimental::ScatterView, with its arguments, defaults, tags and members.
template <class DataType, class Layout = Kokkos::DefaultExecutionSpace::array_layout,
          class Device = Kokkos::DefaultExecutionSpace, class Op = Kokkos::Experimental::ScatterSum,
          class Duplication = detail::default_duplication<Device>,
          class Contribution = detail::default_contribution<Device, Duplication>>
class ScatterView : public Kokkos::Experimental::ScatterView<
                        DataType, typename detail::require_layout<Layout>::type, Device, Op,
                        detail::duplication_served<DataType, Duplication>, Contribution> {
  using base = Kokkos::Experimental::ScatterView<
      DataType, typename detail::require_layout<Layout>::type, Device, Op,
      detail::duplication_served<DataType, Duplication>, Contribution>;

 public:
  using base::base;
  ScatterView() = default;
};

/// A ScatterView for the View. A tag that is void stands for Kokkos' default.
template <class Op = Kokkos::Experimental::ScatterSum, class Duplication = void,
          class Contribution = void, class DataType, class... Properties>
auto create_scatter_view(const Kokkos::View<DataType, Properties...>& view) {
  using view_type = Kokkos::View<DataType, Properties...>;
  using device = typename view_type::device_type;
  using duplication = std::conditional_t<std::is_void_v<Duplication>,
                                         detail::default_duplication<device>, Duplication>;
  using contribution =
      std::conditional_t<std::is_void_v<Contribution>,
                         detail::default_contribution<device, duplication>, Contribution>;
  using result =
      ScatterView<typename view_type::non_const_data_type, typename view_type::array_layout, device,
                  Op, duplication, contribution>;
  constexpr bool is_writable = !std::is_const_v<typename view_type::value_type>;
  static_assert(is_writable, "floatomic: a ScatterView needs a View whose cells are not const");
  if constexpr (is_writable) {
    return result(view);
  } else {
    return result();
  }
}

template <class Op, class DataType, class... Properties>
auto create_scatter_view(Op /*tag*/, const Kokkos::View<DataType, Properties...>& view) {
  return floatomic::create_scatter_view<Op>(view);
}

template <class Op, class Duplication, class Contribution, class DataType, class... Properties>
auto create_scatter_view(Op /*tag*/, Duplication /*tag*/, Contribution /*tag*/,
                         const Kokkos::View<DataType, Properties...>& view) {
  return floatomic::create_scatter_view<Op, Duplication, Contribution>(view);
}

/// Combines what the ScatterView holds into the View, and does not clear it. Kokkos' function takes
/// the View by a reference that is not const, so this must too, or a bare call would be ambiguous.
template <class View, class... Arguments>
void contribute(const typename ScatterView<Arguments...>::execution_space& space,
                View&& destination, const ScatterView<Arguments...>& source) {
  source.contribute_into(space, destination);
}

template <class View, class... Arguments>
void contribute(View&& destination, const ScatterView<Arguments...>& source) {
  source.contribute_into(destination);
}

/// The same for a ScatterReproducible, with the sums over all of a floatomic::mpi::ranks.
template <class... ViewArguments, class DataType, class Layout, class Device, class Op,
          class... Tags, class Ranks>
void contribute(const typename Device::execution_space& space,
                const Kokkos::View<ViewArguments...>& destination,
                const ScatterView<DataType, Layout, Device, Op, Tags...>& source,
                const Ranks& ranks) {
  constexpr bool is_reproducible = std::is_same_v<Op, ScatterReproducible>;
  static_assert(is_reproducible,
                "floatomic: only a ScatterReproducible contributes over ranks; reduce any other "
                "result with MPI");
  static_assert(std::is_class_v<Ranks>,
                "floatomic: wrap the communicator in floatomic::mpi::ranks");
  if constexpr (is_reproducible && std::is_class_v<Ranks>)
    source.contribute_into(space, destination, ranks);
}

template <class... ViewArguments, class... Arguments, class Ranks>
void contribute(const Kokkos::View<ViewArguments...>& destination,
                const ScatterView<Arguments...>& source, const Ranks& ranks) {
  floatomic::contribute(typename ScatterView<Arguments...>::execution_space(), destination, source,
                        ranks);
}

}  // namespace floatomic

// Kokkos' trait, which only its newer versions define.
namespace Kokkos::Experimental {
template <class>
struct is_scatter_view;
template <class... Arguments>
struct is_scatter_view<floatomic::ScatterView<Arguments...>> : std::true_type {};
template <class... Arguments>
struct is_scatter_view<const floatomic::ScatterView<Arguments...>> : std::true_type {};
}  // namespace Kokkos::Experimental
