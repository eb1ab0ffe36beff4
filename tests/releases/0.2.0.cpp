// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Uses every name that release 0.2.0 added. Programs rely on these, so this file never changes.

#include <floatomic/kokkos.hpp>
#include <floatomic/local_sum.hpp>
#include <floatomic/scatter_view.hpp>
#if defined(FLOATOMIC_HAS_MPI)
#include <floatomic/mpi.hpp>
#endif

#include <cstdio>
#include <type_traits>

namespace fa = floatomic;
namespace tags = Kokkos::Experimental;

using Cells = Kokkos::View<double*>;
using Stress = Kokkos::Array<double, 9>;

static_assert(FLOATOMIC_VERSION_MAJOR * 100 + FLOATOMIC_VERSION_MINOR >= 2);
static_assert(std::is_empty_v<fa::policy<fa::backend::sycl>>);
static_assert(fa::is_supported<Stress> && !fa::is_supported<Stress, fa::operation::fetch_add>);
static_assert(fa::is_supported<int, fa::operation::bit_xor, fa::policy<fa::direct>>);

double first_of(const Cells& cells) {
  double first = 0;
  Kokkos::deep_copy(first, Kokkos::subview(cells, 0));
  return first;
}

// All three forms, on a cell that holds 12.
#define FORMS_WORK(OP, AFTER, ...)                                                              \
  [] {                                                                                          \
    int cells[] = {12, 12, 12};                                                                 \
    fa::atomic_##OP(cells, __VA_ARGS__);                                                        \
    return fa::atomic_fetch_##OP(cells + 1, __VA_ARGS__) == 12 &&                               \
           fa::atomic_##OP##_fetch(cells + 2, __VA_ARGS__) == (AFTER) && cells[0] == (AFTER) && \
           cells[1] == (AFTER);                                                                 \
  }()

bool operations_work() {
  long x = 0;
  fa::atomic_assign(&x, 5);
  fa::atomic_increment(&x);
  fa::atomic_decrement(&x);
  return fa::atomic_compare_exchange(&x, 5, 6) == 5 &&
         fa::atomic_compare_exchange_strong(&x, 6, 7) && FORMS_WORK(mul, 60, 5) &&
         FORMS_WORK(div, 2, 5) && FORMS_WORK(mod, 2, 5) && FORMS_WORK(and, 4, 5) &&
         FORMS_WORK(or, 13, 5) && FORMS_WORK(xor, 9, 5) && FORMS_WORK(nand, ~4, 5) &&
         FORMS_WORK(lshift, 48, 2) && FORMS_WORK(rshift, 3, 2) &&
         FORMS_WORK(inc, 13, fa::policy<>{}) && FORMS_WORK(dec, 11, fa::policy<>{});
}

bool methods_work() {
  using op = fa::operation;
  bool all_known = true;
  for (const op call :
       {op::mul, op::div, op::mod, op::bit_and, op::bit_or, op::bit_xor, op::nand, op::lshift,
        op::rshift, op::fetch_mul, op::fetch_div, op::fetch_mod, op::fetch_and, op::fetch_or,
        op::fetch_xor, op::fetch_nand, op::fetch_lshift, op::fetch_rshift, op::compare_exchange}) {
    all_known &= fa::method_of<int>(call).uses != fa::technique::unavailable;
  }
  return all_known && fa::method_of<int>(op::exchange).uses == fa::technique::native;
}

bool views_work() {
  const fa::atomic_view<Kokkos::View<int*, Kokkos::HostSpace>> a("a", 2);
  a(0) = 3;
  a(0) *= 8, a(0) /= 2, a(0) %= 7, a(0) &= 6, a(0) |= 1, a(0) ^= 2, a(0) <<= 2, a(0) >>= 1;
  a(1).inc(), a(1).inc(), a(1).dec();
  return a(0) + a.access(1) == 15 && a.stride(0) == 1 && a.span() == 2 && a.is_allocated() &&
         a.use_count() == 1 && a.label() == "a" && a == decltype(a)(a.view());
}

template <class Scatter>
void add_two(const Scatter& scatter) {
  Kokkos::parallel_for(
      2, KOKKOS_LAMBDA(int) { scatter.template access<tags::ScatterAtomic>()(0) += 1; });
}

bool scatter_views_work() {
  const Kokkos::DefaultExecutionSpace space;
  const Cells cells("cells", 1);
  auto usual = fa::create_scatter_view(cells);
  usual.reset_except(cells);
  add_two(usual);
  fa::contribute(cells, usual);

  fa::ScatterView<double*, Cells::array_layout, Cells::device_type, tags::ScatterSum,
                  tags::ScatterDuplicated, tags::ScatterNonAtomic>
      own("own", 3);
  own.realloc(2);
  own.resize(1);
  own.reset(space);
  add_two(own);
  own.contribute_into(cells);
  fa::contribute(space, cells, own);
  return first_of(cells) == 6 && own.is_allocated() && own.subview().size() == 1;
}

bool several_targets_work() {
  using Sum = fa::ScatterSum<double*>;
  using Max = fa::ScatterMax<double*>;
  const Cells sums("sums", 1), peaks("peaks", 1);
  Kokkos::MinMaxScalar<double> range;
  fa::parallel_scatter(
      3,
      KOKKOS_LAMBDA(int i, const Sum::accessor& sum, const Max::accessor& peak,
                    Kokkos::MinMaxScalar<double>& seen) {
        sum(0) += i;
        peak(0).max(i);
        seen.min_val = fa::minimum(seen.min_val, i);
        seen.max_val = fa::maximum(seen.max_val, i);
      },
      Sum(sums, {fa::scatter_method::private_pages}), Max(peaks), fa::MinMax<double>(range));
  return first_of(sums) == 3 && first_of(peaks) == 2 && range.min_val == 0 && range.max_val == 2;
}

bool reproducible_sums_work() {
  const Cells cells("cells", 1);
  const auto sums = fa::create_scatter_view<fa::ScatterReproducible>(cells);
  Kokkos::parallel_for(
      2, KOKKOS_LAMBDA(int) {
        fa::local_sum<double> own;
        own += 1e20;
        own += 1;
        own -= 1e20;
        sums.access()(0) += own;
      });
  fa::contribute(cells, sums);
  fa::exact_sum<Stress> stress;
  stress += Stress{{1, 2}};
  return first_of(cells) == 2 && stress.value()[1] == 2 && fa::local_sum<float>().value() == 0;
}

#if defined(FLOATOMIC_HAS_MPI)
// Only compiled: the MPI tests run this.
void mpi_names(const Cells& cells) {
  fa::contribute(cells, fa::create_scatter_view<fa::ScatterReproducible>(cells),
                 fa::mpi::ranks(MPI_COMM_WORLD));
}
#endif

int main() {
  const Kokkos::ScopeGuard kokkos;
  const bool all_work = operations_work() && methods_work() && views_work() &&
                        scatter_views_work() && several_targets_work() && reproducible_sums_work();
  std::puts(all_work ? "all names work" : "a name misbehaves");
}
