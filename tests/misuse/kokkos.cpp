// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Each case must give one error, which holds the text beside its name. Below it stands what that
// error advises, which must build.

#include <Kokkos_Core.hpp>

#if defined(UNSUPPORTED_DEVICE)  // not OpenACC or OpenMPTarget
#define KOKKOS_ENABLE_OPENACC
#elif defined(ASYNCHRONOUS_HOST)  // does not support Kokkos' HPX back end
#define KOKKOS_ENABLE_HPX
#endif

#include <floatomic/kokkos.hpp>

// Only these need it, and it is slow to compile.
#if defined(TARGET_FOR_TAG) || defined(ORDINARY_VIEW_OVER_RANKS) || defined(REMEDIES) || \
    defined(TAGS_IN_WRONG_ORDER) || defined(ACCESS_WITH_WRONG_TAG) ||                    \
    defined(SCATTER_VIEW_OF_CONST) || defined(OPERATION_FOR_LAYOUT)
#include <floatomic/scatter_view.hpp>
#endif

#include <vector>

namespace fa = floatomic;
namespace ke = Kokkos::Experimental;

struct ordered {
  int rank;
  KOKKOS_FUNCTION bool operator<(const ordered& other) const { return rank < other.rank; }
};
struct with_identity : ordered {};
template <>
struct Kokkos::reduction_identity<with_identity> {
  static KOKKOS_FUNCTION with_identity min() { return {{100}}; }
};

struct accumulating {
  float sum, peak;
  KOKKOS_FUNCTION accumulating& operator+=(const accumulating& other);
};
struct declared : accumulating {};
template <>
struct floatomic::memberwise<declared> : floatomic::members<float, 2> {};

struct functor {
  KOKKOS_FUNCTION void operator()(int, const fa::ScatterSum<double*>::accessor&, double&) const {}
  KOKKOS_FUNCTION void join(double& into, const double& from) const { into *= from; }
};

struct sealed_functor final : functor {};

struct wide {
  double members[6];
};
using host_team = Kokkos::TeamPolicy<Kokkos::DefaultHostExecutionSpace>::member_type;
struct add_wide {
  KOKKOS_FUNCTION void operator()(int, fa::exact_sum<wide>&) const {}
};

struct other_space : Kokkos::DefaultExecutionSpace {
  using execution_space = other_space;
};

template <class T>
T& some();
template <class T>
void use(const T& x);

template <class Reducer>
void reduce() {
  auto& x = some<typename Reducer::value_type>();
  const Reducer reducer(x);
  reducer.init(x);
  reducer.join(x, x);
}

void misuse([[maybe_unused]] const Kokkos::View<double*>& view,
            [[maybe_unused]] const fa::ScatterSum<double*>& sums, [[maybe_unused]] double& total) {
#if defined(ARGMIN_WITHOUT_INDEX)  // ArgMin and ArgMax take a value with an index
  reduce<fa::ArgMin<double>>();
#elif defined(REMEDIES)
  reduce<fa::ArgMin<fa::indexed<double, int>>>();
#endif

#if defined(COMPLEX_MAX)  // complex numbers have no min or max
  reduce<fa::Max<Kokkos::complex<double>>>();
#elif defined(REMEDIES)
  fa::atomic_fetch_update(&some<Kokkos::complex<float>>(), [](auto z) { return z; });
#endif

#if defined(NO_REDUCTION_IDENTITY)  // give another type a Kokkos::reduction_identity
  reduce<fa::Min<ordered>>();
#elif defined(REMEDIES)
  reduce<fa::Min<with_identity>>();
#endif

#if defined(POLICY_FOR_SPACE)  // the second template argument is a Kokkos space
  reduce<fa::Max<double, fa::policy<>>>();
#elif defined(REMEDIES)
  reduce<fa::Max<double, Kokkos::HostSpace, fa::policy<>>>();
#endif

#if defined(REPRODUCIBLE_INTO_DOUBLE)  // that is floatomic::exact_sum
  use(fa::ReproducibleSum<double>(total));
#elif defined(REMEDIES)
  use(fa::ReproducibleSum<double>(some<fa::exact_sum<double>>()));
#endif

#if defined(UPDATE_OF_ATOMIC_VIEW)  // an atomic_view has no operation of its own
  fa::atomic_view{view}(0).update(1);
#elif defined(REMEDIES)
  fa::atomic_view{view}(0) += 1;
  fa::atomic_view{view}(0).min(1);
  fa::atomic_view{view}(0).max(1);
#endif

#if defined(INCREMENT_OF_STRUCT)  // are for numbers; on a struct write
  some<fa::ScatterSum<Kokkos::Array<float, 2>*>::accessor>()(0)++;
#elif defined(REMEDIES)
  some<fa::ScatterSum<Kokkos::Array<float, 2>*>::accessor>()(0) += {1, 1};
#endif

#if defined(SCATTER_OF_RANK_9)  // a scatter target has rank 0 to 8
  use(fa::ScatterSum<double*********>());
#elif defined(REMEDIES)
  use(fa::ScatterSum<double********>());
#endif

#if defined(SCATTER_INTO_A_VECTOR)  // made from a Kokkos::View, DynRankView or OffsetView
  use(fa::ScatterSum<double*>(std::vector<double>{}));
#elif defined(REMEDIES)
  // Naming the View's space also mends a View that the default space cannot reach.
  using unmanaged = Kokkos::View<double*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
  use(fa::ScatterSum<double*, Kokkos::HostSpace>(unmanaged(some<std::vector<double>>().data(), 1)));
#endif

#if defined(SCATTER_INTO_WRONG_VIEW)  // the View must be writable, with the scatter's value type
  use(fa::ScatterSum<double*>(Kokkos::View<const double*>{}));
#elif defined(REMEDIES)
  use(fa::ScatterSum<double*>(Kokkos::View<double*>{}));
#endif

#if defined(SCATTER_WITH_TOO_FEW_INDICES)  // one integer index for each dimension
  some<fa::ScatterSum<double**>::accessor>()(0) += 1;
#elif defined(REMEDIES)
  some<fa::ScatterSum<double**>::accessor>()(0, 0) += 1;
#endif

#if defined(SCATTER_WITH_OTHER_OPERATION)  // this is not the scatter's operation
  some<fa::ScatterMax<double*>::accessor>()(0) += 1;
#elif defined(REMEDIES)
  some<fa::ScatterMax<double*>::accessor>()(0).max(1);
  some<fa::ScatterMax<double*>::accessor>()(0).update(1);
#endif

#if defined(REDUCER_BEFORE_TARGET)  // one or more targets, such as
  fa::parallel_scatter(1, functor{}, Kokkos::Sum<double>(total), sums);
#elif defined(REMEDIES)
  fa::parallel_scatter(1, functor{}, sums, Kokkos::Sum<double>(total));
#endif

#if defined(SCATTER_INTO_BARE_VIEW)  // the last argument names the operation too
  fa::parallel_scatter(1, functor{}, view);
#elif defined(REMEDIES)
  fa::parallel_scatter(1, functor{}, fa::ScatterSum<double*>(view), Kokkos::Sum<double>(total));
#endif

#if defined(SCATTER_OVER_NO_POLICY)  // before the functor comes a count
  fa::parallel_scatter(1.0, functor{}, sums, Kokkos::Sum<double>(total));
#elif defined(REMEDIES)
  fa::parallel_scatter(1, functor{}, sums, Kokkos::Sum<double>(total));
#endif

#if defined(FINAL_CLASS_WITH_JOIN)  // so its class cannot be final
  fa::parallel_scatter(1, sealed_functor{}, sums, total);
#elif defined(REMEDIES)
  fa::parallel_scatter(1, functor{}, sums, total);
#endif

#if defined(WIDE_SUM_IN_KOKKOS_REDUCER)  // too wide for Kokkos' own reductions
  reduce<fa::ReproducibleSum<wide>>();
#elif defined(REMEDIES)
  fa::parallel_reduce(1, add_wide{}, fa::ReproducibleSum<wide>(some<fa::exact_sum<wide>>()));
#endif

#if defined(WIDE_SUM_IN_KOKKOS_VARIABLE)  // too wide for Kokkos' own reductions
  Kokkos::parallel_reduce(Kokkos::TeamThreadRange(some<host_team>(), 1), add_wide{},
                          some<fa::exact_sum<wide>>());
#elif defined(REMEDIES)
  fa::parallel_reduce(Kokkos::TeamThreadRange(some<host_team>(), 1), add_wide{},
                      some<fa::exact_sum<wide>>());
#endif

#if defined(SCATTER_IN_OTHER_SPACE)  // name different execution spaces
  fa::parallel_scatter(1, functor{}, sums, some<fa::ScatterSum<double*, other_space>>());
#elif defined(REMEDIES)
  fa::parallel_scatter(1, functor{}, fa::ScatterSum<double*, Kokkos::DefaultExecutionSpace>(view),
                       Kokkos::Sum<double>(total));
#endif

#if defined(TARGET_FOR_TAG)  // operation is Kokkos::Experimental::ScatterSum
  fa::create_scatter_view<fa::ScatterSum<double*>>(view);
#elif defined(REMEDIES)
  fa::create_scatter_view<Kokkos::Experimental::ScatterSum>(view);
#endif

#if defined(TAGS_IN_WRONG_ORDER)  // come ScatterDuplicated or ScatterNonDuplicated, and then
  fa::create_scatter_view<ke::ScatterSum, ke::ScatterAtomic, ke::ScatterDuplicated>(view);
#elif defined(REMEDIES)
  fa::create_scatter_view<ke::ScatterSum, ke::ScatterDuplicated, ke::ScatterAtomic>(view);
#endif

#if defined(OPERATION_FOR_LAYOUT)  // a layout, a device, and only then the operation
  fa::ScatterView<double*, fa::ScatterReproducible>().reset();
#elif defined(REMEDIES)
  using V = Kokkos::View<double*>;
  fa::ScatterView<double*, V::array_layout, V::device_type, fa::ScatterReproducible>().reset();
#endif

#if defined(ACCESS_WITH_WRONG_TAG)  // access takes Kokkos::Experimental::ScatterAtomic
  fa::create_scatter_view(view).access<ke::ScatterDuplicated>()(0) += 1;
#elif defined(REMEDIES)
  fa::create_scatter_view(view).access<ke::ScatterAtomic>()(0) += 1;
#endif

#if defined(SCATTER_VIEW_OF_CONST)  // needs a View whose cells are not const
  fa::create_scatter_view(Kokkos::View<const double*>(view)).access()(0) += 1;
#elif defined(REMEDIES)
  fa::create_scatter_view(view).access()(0) += 1;
#endif

#if defined(REPRODUCIBLE_INTEGERS)  // reproducible sums take floats, doubles
  use(fa::detail::reals_of<int>{});
#elif defined(REMEDIES)
  use(fa::exact_sum<declared>{});
#endif

  // The remedies of these need MPI, and are in tests/mpi.
#if defined(BARE_COMMUNICATOR)  // wrap the communicator in floatomic::mpi::ranks
  some<fa::ScatterReproducibleSum<double*>>().accumulate({}, [](const auto&) {}, 0);
#endif
#if defined(ORDINARY_VIEW_OVER_RANKS)  // only a ScatterReproducible contributes over ranks
  fa::contribute(view, fa::create_scatter_view(view), functor{});
#endif
}
