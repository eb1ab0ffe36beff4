// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_ScatterView.hpp>
#include <floatomic/detail/scatter/storage/duplicated.hpp>
#include <floatomic/detail/scatter/storage/in_place.hpp>
#include <floatomic/detail/scatter/storage/reproducible.hpp>

#include <string>
#include <type_traits>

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

// Stands in for a mistaken argument, so that the assertion is the only error.
template <class Layout>
struct require_layout {
  static_assert(Kokkos::is_array_layout<Layout>::value,
                "floatomic: a ScatterView's arguments are the data type, a layout, a device, and "
                "only then the operation");
  using type =
      std::conditional_t<Kokkos::is_array_layout<Layout>::value, Layout, Kokkos::LayoutRight>;
};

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
using storage_for = std::conditional_t<
    std::is_same_v<Op, ScatterReproducible>, reproducible<View>,
    std::conditional_t<std::is_same_v<Duplication, Kokkos::Experimental::ScatterDuplicated>,
                       duplicated<Op, View>, in_place<Op, View>>>;

// What Kokkos::view_alloc gives.
template <class Argument>
using allocation_properties = decltype(Argument::has_label);

// A type that must be copied by its own code, such as Sacado's, gets Kokkos' own ScatterView.
template <class DataType, class Duplication>
using duplication_served =
    std::conditional_t<copies_as_bytes<typename data_type_parts<DataType>::value_type>,
                       ours<Duplication>, Duplication>;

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
      : storage_(storage_type::over(space, view)) {}

  template <class... Extents>
  ScatterView(const std::string& label, Extents... extents)
      : storage_(storage_type::allocated(label, extents...)) {}

  template <class Properties, class... Extents,
            class = floatomic::detail::allocation_properties<Properties>>
  ScatterView(const Properties& properties, Extents... extents)
      : storage_(storage_type::allocated(properties, extents...)) {}

  template <class OtherDataType, class OtherDevice>
  KOKKOS_FUNCTION ScatterView(
      const ScatterView<OtherDataType, Layout, OtherDevice, Op,
                        floatomic::detail::ours<Duplication>, Contribution>& other)
      : storage_(other.storage_) {}

  // From what Kokkos' create_scatter_view returns, so that a program can move file by file. One
  // that has a name may still be updated through it, which this one would not see.
  template <class OtherDataType, class OtherDevice>
  ScatterView(
      ScatterView<OtherDataType, Layout, OtherDevice, Op, Duplication, Contribution>&& theirs)
      : ScatterView(original_view_type(theirs.subview())) {
    if constexpr (std::is_same_v<Duplication, ScatterDuplicated>) {
      const original_view_type held = theirs.subview();
      theirs.contribute_into(held);
      theirs.reset_except(held);
      const execution_space space;
      floatomic::detail::in_place<operation, original_view_type>::over(space, held)
          .contribute_into(space, subview());
    }
  }

  template <class OverrideContribution = Contribution>
  KOKKOS_FORCEINLINE_FUNCTION auto access() const {
    static_assert(
        floatomic::detail::is_contribution<OverrideContribution>,
        "floatomic: access takes Kokkos::Experimental::ScatterAtomic or ScatterNonAtomic");
    return storage_.template access<OverrideContribution>();
  }

  original_view_type subview() const { return storage_.subview(); }
  KOKKOS_FUNCTION bool is_allocated() const { return storage_.is_allocated(); }

  template <class View>
  void contribute_into(const View& destination) const {
    contribute_into(execution_space(), destination);
  }

  // A reproducible one may be given mpi::ranks.
  template <class View, class... Ranks>
  void contribute_into(const execution_space& space, const View& destination,
                       const Ranks&... ranks) const {
    storage_.contribute_into(space, destination, ranks...);
  }

  void reset(const execution_space& space = execution_space()) { storage_.reset(space); }

  template <class... Arguments>
  void reset_except(const Kokkos::View<Arguments...>& view) {
    reset_except(execution_space(), view);
  }

  template <class... Arguments>
  void reset_except(const execution_space& space, const Kokkos::View<Arguments...>& view) {
    storage_.reset_except(space, view);
  }

  // The extents may follow allocation properties.
  template <class... Arguments>
  void resize(const Arguments&... arguments) {
    storage_.resize(floatomic::detail::new_size(arguments...));
  }

  template <class... Arguments>
  void realloc(const Arguments&... arguments) {
    storage_.realloc(floatomic::detail::new_size(arguments...));
  }

 private:
  template <class, class, class, class, class, class>
  friend class ScatterView;

  using operation = typename floatomic::detail::operation_for<Op>::type;
  using storage_type = floatomic::detail::storage_for<Duplication, operation, original_view_type>;

  storage_type storage_;
};
