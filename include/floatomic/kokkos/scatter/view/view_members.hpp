// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_ScatterView.hpp>
#include <floatomic/kokkos/scatter/reproducible/reproducible_view.hpp>
#include <floatomic/kokkos/scatter/view/view_duplicated.hpp>
#include <floatomic/kokkos/scatter/view/view_in_place.hpp>

#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

// The members of floatomic::ScatterView. They are those of a specialisation of Kokkos' template for
// a tag of ours, so that Kokkos' free functions, such as resize and realloc, take it as their own.
namespace floatomic::detail {

template <class Duplication>
struct ours {};

template <class Tag>
inline constexpr bool is_duplication =
    std::is_same_v<Tag, Kokkos::Experimental::ScatterDuplicated> ||
    std::is_same_v<Tag, Kokkos::Experimental::ScatterNonDuplicated>;
template <class Tag>
inline constexpr bool is_contribution = std::is_same_v<Tag, Kokkos::Experimental::ScatterAtomic> ||
                                        std::is_same_v<Tag, Kokkos::Experimental::ScatterNonAtomic>;

// Kokkos' defaults, read off its own template.
template <class KokkosScatterView>
struct tags_of;
template <class DataType, class Layout, class Device, class Op, class Duplication,
          class Contribution>
struct tags_of<
    Kokkos::Experimental::ScatterView<DataType, Layout, Device, Op, Duplication, Contribution>> {
  using duplication = Duplication;
  using contribution = Contribution;
};

template <class Device>
using default_duplication = typename tags_of<
    Kokkos::Experimental::ScatterView<int*, Kokkos::LayoutRight, Device>>::duplication;

// A mistaken tag is left for the ScatterView to refuse.
template <class Device, class Duplication>
using default_contribution = typename tags_of<Kokkos::Experimental::ScatterView<
    int*, Kokkos::LayoutRight, Device, Kokkos::Experimental::ScatterSum,
    std::conditional_t<is_duplication<Duplication>, Duplication, default_duplication<Device>>>>::
    contribution;

template <class Tag>
struct operation_for {
  static_assert(sizeof(Tag*) == 0,
                "floatomic: a ScatterView's operation is Kokkos::Experimental::ScatterSum, "
                "ScatterProd, ScatterMin or ScatterMax, or floatomic::ScatterReproducible");
  using type = add_op;
};
// clang-format off
template <> struct operation_for<Kokkos::Experimental::ScatterSum> { using type = add_op; };
template <> struct operation_for<Kokkos::Experimental::ScatterProd> { using type = mul_op; };
template <> struct operation_for<Kokkos::Experimental::ScatterMin> { using type = min_op; };
template <> struct operation_for<Kokkos::Experimental::ScatterMax> { using type = max_op; };
template <> struct operation_for<ScatterReproducible> { using type = ScatterReproducible; };
// clang-format on

template <class Duplication, class Op, class View>
using scatter_view_inside = std::conditional_t<
    std::is_same_v<Op, ScatterReproducible>, view_reproducible<View>,
    std::conditional_t<std::is_same_v<Duplication, Kokkos::Experimental::ScatterDuplicated>,
                       view_duplicated<Op, View>, view_in_place<Op, View>>>;

// What Kokkos::view_alloc gives.
template <class Argument>
using allocation_properties = decltype(Argument::has_label);

// The arguments of resize and realloc as two tuples: allocation properties, if any, and extents.
inline auto new_size() { return std::make_pair(std::tuple<>(), std::tuple<>()); }

template <class First, class... Rest>
auto new_size(const First& first, const Rest&... rest) {
  if constexpr (std::is_convertible_v<First, std::size_t>) {
    return std::make_pair(std::tuple<>(), std::make_tuple(static_cast<std::size_t>(first),
                                                          static_cast<std::size_t>(rest)...));
  } else {
    return std::make_pair(std::make_tuple(first),
                          std::make_tuple(static_cast<std::size_t>(rest)...));
  }
}

}  // namespace floatomic::detail

template <class DataType, class Layout, class DeviceType, class Op, class Duplication,
          class Contribution>
class Kokkos::Experimental::ScatterView<DataType, Layout, DeviceType, Op,
                                        floatomic::detail::ours<Duplication>, Contribution> {
 public:
  using execution_space = typename DeviceType::execution_space;
  using memory_space = typename DeviceType::memory_space;
  using device_type = Kokkos::Device<execution_space, memory_space>;
  using original_view_type = Kokkos::View<DataType, Layout, device_type>;
  using original_value_type = typename original_view_type::value_type;
  using original_reference_type = typename original_view_type::reference_type;

  static_assert(floatomic::detail::is_duplication<Duplication> &&
                    floatomic::detail::is_contribution<Contribution>,
                "floatomic: after a ScatterView's operation come ScatterDuplicated or "
                "ScatterNonDuplicated, and then ScatterAtomic or ScatterNonAtomic");

  ScatterView() = default;

  template <class... Arguments>
  ScatterView(const Kokkos::View<Arguments...>& view) : ScatterView(execution_space(), view) {}

  template <class... Arguments>
  ScatterView(const execution_space& space, const Kokkos::View<Arguments...>& view)
      : inside_(inside_type::over(space, view)) {}

  template <class... Extents>
  ScatterView(const std::string& label, Extents... extents)
      : inside_(inside_type::allocated(label, extents...)) {}

  template <class Properties, class... Extents,
            class = floatomic::detail::allocation_properties<Properties>>
  ScatterView(const Properties& properties, Extents... extents)
      : inside_(inside_type::allocated(properties, extents...)) {}

  template <class OverrideContribution = Contribution>
  KOKKOS_FORCEINLINE_FUNCTION auto access() const {
    static_assert(
        floatomic::detail::is_contribution<OverrideContribution>,
        "floatomic: access takes Kokkos::Experimental::ScatterAtomic or ScatterNonAtomic");
    return inside_.template access<OverrideContribution>();
  }

  original_view_type subview() const { return inside_.subview(); }
  KOKKOS_FUNCTION bool is_allocated() const { return inside_.view().is_allocated(); }

  template <class View>
  void contribute_into(const View& destination) const {
    contribute_into(execution_space(), destination);
  }

  // A reproducible one may be given mpi::ranks.
  template <class View, class... Ranks>
  void contribute_into(const execution_space& space, const View& destination,
                       const Ranks&... ranks) const {
    using array = floatomic::detail::cell_array<typename original_view_type::data_type>;
    inside_.contribute_into(space, array::template of<execution_space>(destination), ranks...);
  }

  void reset(const execution_space& space = execution_space()) { inside_.reset(space, false); }

  template <class... Arguments>
  void reset_except(const Kokkos::View<Arguments...>& view) {
    reset_except(execution_space(), view);
  }

  template <class... Arguments>
  void reset_except(const execution_space& space, const Kokkos::View<Arguments...>& view) {
    inside_.reset(space, view.data() == inside_.view().data());
  }

  // The extents may follow allocation properties.
  template <class... Arguments>
  void resize(const Arguments&... arguments) {
    inside_.resize(floatomic::detail::new_size(arguments...));
  }

  template <class... Arguments>
  void realloc(const Arguments&... arguments) {
    inside_.realloc(floatomic::detail::new_size(arguments...));
  }

 protected:
  using inside_type = floatomic::detail::scatter_view_inside<
      Duplication, typename floatomic::detail::operation_for<Op>::type, original_view_type>;

  KOKKOS_FUNCTION explicit ScatterView(const inside_type& inside) : inside_(inside) {}

  inside_type inside_;
};
