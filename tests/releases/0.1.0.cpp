// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Uses every public name. Programs rely on these, so only ever add to this file.

#include <floatomic/kokkos.hpp>
#include <floatomic/opencl_source.hpp>
#if defined(FLOATOMIC_HAS_MPI)
#include <floatomic/mpi.hpp>
#endif

#include <cstdio>
#include <string>
#include <type_traits>

namespace fa = floatomic;

struct Vec2 {
  float x, y;
  KOKKOS_FUNCTION Vec2 operator+(const Vec2& other) const { return {x + other.x, y + other.y}; }
};
template <>
struct floatomic::memberwise<Vec2> : floatomic::members<float, 2> {};

using Best = fa::indexed<float, int>;

static_assert(FLOATOMIC_VERSION_MAJOR * 10000 + FLOATOMIC_VERSION_MINOR * 100 +
                  FLOATOMIC_VERSION_PATCH >=
              100);
static_assert(fa::max_identity<float>() < fa::min_identity<float>());
static_assert(std::is_same_v<decltype(fa::indexed{1.0F, 2}), Best>);
static_assert(sizeof(fa::policy<fa::backend::cuda>) == sizeof(fa::policy<fa::backend::ptx>));
static_assert(sizeof(fa::policy<fa::backend::hip>) == sizeof(fa::policy<fa::default_backend>));

template <class... Options>
bool options_work() {
  alignas(8) Vec2 cell{1, 2};
  fa::atomic_add(&cell, {1, 1}, fa::policy<Options...>{});
  return cell.x == 2 && cell.y == 3;
}

bool policies_work() {
  return options_work<fa::ignore_nan, fa::device_scope, fa::relaxed, fa::adaptive,
                      fa::any_memory>() &&
         options_work<fa::propagate_nan, fa::thread_scope, fa::acquire, fa::direct, fa::whole>() &&
         options_work<fa::block_scope, fa::release, fa::per_member, fa::keep_subnormals>() &&
         options_work<fa::system_scope, fa::acq_rel, fa::coarse_grained, fa::backend::cas>() &&
         options_work<fa::seq_cst, fa::backend::automatic>();
}

bool operations_work() {
  double x = 0;
  fa::atomic_store(&x, 1);
  fa::atomic_add(&x, 3);
  fa::atomic_sub(&x, 1);
  fa::atomic_min(&x, 2);
  fa::atomic_max(&x, 4);
  return fa::atomic_fetch_add(&x, 1) == 4 && fa::atomic_fetch_sub(&x, 2) == 5 &&
         fa::atomic_fetch_min(&x, 1) == 3 && fa::atomic_fetch_max(&x, 6) == 1 &&
         fa::atomic_add_fetch(&x, 1) == 7 && fa::atomic_sub_fetch(&x, 2) == 5 &&
         fa::atomic_min_fetch(&x, 4) == 4 && fa::atomic_max_fetch(&x, 8) == 8 &&
         fa::atomic_exchange(&x, 2) == 8 &&
         fa::atomic_fetch_update(
             &x, KOKKOS_LAMBDA(double old) { return old * old; }) == 2 &&
         fa::atomic_load(&x) == 4 && fa::maximum(1.0, 2) == 2 &&
         fa::minimum(Best{1, 5}, {1, 2}).index == 2;
}

bool methods_work() {
  using fa::operation, fa::technique;
  bool all_known = true;
  for (const operation call :
       {operation::add, operation::sub, operation::min, operation::max, operation::fetch_add,
        operation::fetch_sub, operation::fetch_min, operation::fetch_max}) {
    const fa::method m = fa::method_of<float>(call, fa::policy<fa::backend::cas, fa::direct>{});
    all_known &= m.uses == technique::cas_loop && !m.per_member && !m.reads_first && !m.folds_lanes;
  }
  for (const technique t : {technique::unavailable, technique::integer_order, technique::native_add,
                            technique::vector_add, technique::plain}) {
    all_known &= std::string(fa::name_of(t)) != fa::name_of(technique::cas_loop);
  }
  return all_known && !std::string(fa::default_backend::name).empty() &&
         !std::string(fa::opencl_source).empty();
}

template <class Reducer, class T>
T reduced(T x) {
  T result;
  const Reducer reducer(result);
  Kokkos::parallel_reduce(1, KOKKOS_LAMBDA(int, T& partial) { reducer.join(partial, x); }, reducer);
  return result;
}

template <class Target, class T, class... Options>
T scattered(T start, T x, Options... options) {
  const Kokkos::View<T*> cells("cells", 1);
  Kokkos::deep_copy(cells, start);
  static_assert(std::is_same_v<typename Target::value_type, T>);
  Target target;
  target = Target(cells, options...);
  fa::parallel_scatter(
      "label", Kokkos::RangePolicy<typename Target::execution_space>(0, 1),
      KOKKOS_LAMBDA(int, const typename Target::accessor& out) {
        out.access()[out.extent(0) - 1].update(x);
      },
      target);
  Kokkos::deep_copy(x, Kokkos::subview(cells, 0));
  return x;
}

bool views_work() {
  using Cells = Kokkos::View<double*, Kokkos::HostSpace>;
  const Cells cells("cells", 2);
  const fa::atomic_view<Cells> atomic = Kokkos::subview(cells, std::make_pair(1, 2));
  static_assert(
      std::is_same_v<decltype(atomic)::view_type::value_type, decltype(atomic)::value_type>);
  atomic(0) = 1;
  ++atomic[0], atomic[0]++, --atomic[0], atomic[0]--;
  atomic(0) += 5, atomic(0) -= 1, atomic(0).min(3), atomic(0).max(4);
  return atomic.access()(0) == 4.0 && atomic.view().size() == atomic.size() &&
         atomic.data() == &cells(1) && atomic.extent(0) == 1 && atomic.extent_int(0) == 1 &&
         fa::atomic_view(cells, fa::policy<fa::direct>{})(1) == 4.0;
}

bool kokkos_names_work() {
  using fa::scatter_method;
  static_assert(std::is_same_v<fa::ScatterReproducibleSum<Vec2*>::real_type, float>);
  static_assert(scatter_method::automatic != scatter_method::plain);
  fa::exact_sum<float> exact;
  exact += 3;
  exact -= 1;
  const Best best{1, 2};
  return reduced<fa::Sum<float>>(1.0F) == 1 && reduced<fa::Min<float>>(1.0F) == 1 &&
         reduced<fa::Max<float>>(1.0F) == 1 && reduced<fa::ArgMin<Best>>(best) == best &&
         reduced<fa::ArgMax<Best>>(best).value == 1 &&
         reduced<fa::ReproducibleSum<float>>(exact).value() == 2 &&
         scattered<fa::ScatterSum<float*>>(
             1.0F, 2.0F, fa::scatter_options{scatter_method::private_copies, 1 << 20}) == 3 &&
         scattered<fa::ScatterMin<float*>>(1.0F, 2.0F,
                                           fa::scatter_options{scatter_method::atomics}) == 1 &&
         scattered<fa::ScatterMax<float*>>(1.0F, 2.0F) == 2 &&
         scattered<fa::ScatterArgMin<Best*>>(Best{1, 3}, best) == best &&
         scattered<fa::ScatterArgMax<Best*>>(Best{0, 0}, best) == best &&
         scattered<fa::ScatterReproducibleSum<float*>>(1.0F, 2.0F, 4.0F) == 3;
}

#if defined(FLOATOMIC_HAS_MPI)
// Only compiled: the MPI tests run these.
void mpi_names(MPI_Datatype& type, MPI_Op* operations,
               const fa::ScatterReproducibleSum<float*>& sums) {
  type = fa::mpi::datatype<Best>();
  operations[0] = fa::mpi::min_op<float>();
  operations[1] = fa::mpi::max_op<float>(fa::policy<fa::propagate_nan>{});
  operations[2] = fa::mpi::argmin_op<Best>();
  operations[3] = fa::mpi::argmax_op<Best>();
  operations[4] = fa::mpi::exact_sum_op<float>();
  sums.accumulate({}, [](const auto&) {}, fa::mpi::ranks(MPI_COMM_WORLD));
}
#endif

int main() {
  const Kokkos::ScopeGuard kokkos;
  const bool all_work =
      policies_work() && operations_work() && methods_work() && views_work() && kokkos_names_work();
  std::puts(all_work ? "all names work" : "a name misbehaves");
}
