// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Each case must give one error, which holds the text beside its name. With none, this builds.

#include <Kokkos_Core.hpp>

#if defined(UNSUPPORTED_DEVICE)  // not SYCL, OpenACC or OpenMPTarget
#define KOKKOS_ENABLE_OPENACC
#endif

#include <floatomic/kokkos.hpp>

#include <vector>

struct ordered {
  int rank;
  KOKKOS_FUNCTION bool operator<(const ordered& other) const { return rank < other.rank; }
};

struct accumulating {
  float sum, peak;
  KOKKOS_FUNCTION accumulating& operator+=(const accumulating& other);
};

template <class Reducer>
void reduce(typename Reducer::value_type& x) {
  const Reducer reducer(x);
  reducer.init(x);
  reducer.join(x, x);
}

#if defined(ARGMIN_WITHOUT_INDEX)  // ArgMin and ArgMax take a value with an index
template void reduce<floatomic::ArgMin<double>>(double&);
#elif defined(COMPLEX_MAX)                    // complex numbers have no min or max
template void reduce<floatomic::Max<Kokkos::complex<double>>>(Kokkos::complex<double>&);
#elif defined(NO_REDUCTION_IDENTITY)          // give another type a Kokkos::reduction_identity
template void reduce<floatomic::Min<ordered>>(ordered&);
#elif defined(POLICY_FOR_SPACE)               // the second template argument is a Kokkos space
template void reduce<floatomic::Max<double, floatomic::policy<>>>(double&);
#elif defined(REPRODUCIBLE_INTO_DOUBLE)       // that is floatomic::exact_sum
void start(double& x) { const floatomic::ReproducibleSum<double> reducer(x); }
#elif defined(UPDATE_OF_ATOMIC_VIEW)          // an atomic_view has no operation of its own
void body(const floatomic::atomic_view<Kokkos::View<double*>>& out) { out(0).update(1); }
#elif defined(SCATTER_WITH_ONLY_PLUS_EQUALS)  // works member by member, declare the type
void body(const floatomic::ScatterSum<accumulating*>::accessor& out) { out(0) += {1, 5}; }
#elif defined(INCREMENT_OF_STRUCT)            // are for numbers; on a struct write
void body(const floatomic::ScatterSum<Kokkos::Array<float, 2>*>::accessor& out) { out(0)++; }
#elif defined(SCATTER_OF_RANK_9)              // a scatter target has rank 0 to 8
const floatomic::ScatterSum<double*********> target;
#elif defined(SCATTER_INTO_A_VECTOR)          // made from a Kokkos::View, DynRankView or OffsetView
const floatomic::ScatterSum<double*> target(std::vector<double>{});
#elif defined(REDUCER_BEFORE_TARGET)          // one or more targets, such as
void run(const floatomic::ScatterSum<double*>& sums, double& total) {
  floatomic::parallel_scatter(1, 0, Kokkos::Sum<double>(total), sums);
}
#elif defined( \
    SCATTER_VIEW_WITH_OUR_TARGET_FOR_TAG)  // operation is Kokkos::Experimental::ScatterSum
#include <floatomic/scatter_view.hpp>
auto make(const Kokkos::View<double*>& view) {
  return floatomic::create_scatter_view<floatomic::ScatterSum<double*>>(view);
}
#elif defined(SCATTER_INTO_WRONG_VIEW)  // the View must be writable, with the scatter's value type
const floatomic::ScatterSum<double*> target(Kokkos::View<const double*>{});
#elif defined(SCATTER_WITH_TOO_FEW_INDICES)  // one integer index for each dimension
void body(const floatomic::ScatterSum<double**>::accessor& out) { out(0) += 1; }
#elif defined(SCATTER_WITH_OTHER_OPERATION)  // this is not the scatter's operation
void body(const floatomic::ScatterMax<double*>::accessor& out) { out(0) += 1; }
#elif defined(SCATTER_INTO_BARE_VIEW)        // the last argument names the operation too
void run(const Kokkos::View<double*>& view) { floatomic::parallel_scatter(1, 0, view); }
#elif defined(BARE_COMMUNICATOR)             // wrap the communicator in floatomic::mpi::ranks
void run(const floatomic::ScatterReproducibleSum<double*>& sums) {
  sums.accumulate({}, [](const auto&) {}, 0);
}
#elif defined(REPRODUCIBLE_INTEGERS)         // reproducible sums take floats, doubles
const int count = floatomic::detail::reals_of<int>::count;
#else
template void reduce<floatomic::Max<double>>(double&);
#endif
