// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// What comparing with Kokkos' ScatterView cannot show: our exceptions to its rules, our value
// types, and the ways in which applications hold one.

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <stdexcept>
#include <type_traits>

// Stands in for the trait that Cabana's particle-to-grid functions assert.
namespace Cabana::Grid::P2G {
template <class>
struct is_scatter_view : std::false_type {};
}  // namespace Cabana::Grid::P2G

// clang-format off
template <class... A> struct Cabana::Grid::P2G::is_scatter_view<floatomic::ScatterView<A...>> : std::true_type {};
// clang-format on

static_assert(Cabana::Grid::P2G::is_scatter_view<floatomic::ScatterView<double****>>::value);
static_assert(Kokkos::Experimental::is_scatter_view<const floatomic::ScatterView<int*>>::value);

namespace kokkos_test {

namespace ke = Kokkos::Experimental;
using cells_view = Kokkos::View<double*>;

template <class Op, class Duplication, class DataType = double*>
using scatter_of =
    fa::ScatterView<DataType, space::array_layout, space::device_type, Op, Duplication>;

template <class Ours, class Theirs>
constexpr bool has_same_arguments = false;
template <class... Arguments>
constexpr bool has_same_arguments<fa::ScatterView<Arguments...>, ke::ScatterView<Arguments...>> =
    true;

static_assert(has_same_arguments<fa::ScatterView<int**>, ke::ScatterView<int**>>);
static_assert(has_same_arguments<decltype(fa::create_scatter_view(cells_view())),
                                 decltype(ke::create_scatter_view(cells_view()))>);
static_assert(has_same_arguments<decltype(fa::create_scatter_view(ke::ScatterMax(), cells_view())),
                                 decltype(ke::create_scatter_view<ke::ScatterMax>(cells_view()))>);
static_assert(
    std::is_same_v<decltype(fa::create_scatter_view(ke::ScatterMin(), ke::ScatterDuplicated(),
                                                    ke::ScatterAtomic(), cells_view())),
                   decltype(fa::create_scatter_view<ke::ScatterMin, ke::ScatterDuplicated,
                                                    ke::ScatterAtomic>(cells_view()))>);

// Gives each of the first cells its term, a hundred times.
template <class Scatter, class T>
void update_with(const Scatter& scatter, const std::vector<T>& given) {
  const auto terms = upload(given);
  const std::size_t count = terms.extent(0);
  Kokkos::parallel_for(
      100 * count,
      KOKKOS_LAMBDA(std::size_t i) { scatter.access()(i % count).update(terms(i % count)); });
}

template <class Op, class Duplication, class T>
std::vector<T> combined(const std::vector<T>& start, const std::vector<T>& terms) {
  const auto cells = upload(start);
  const scatter_of<Op, Duplication, T*> scatter(cells);
  update_with(scatter, terms);
  fa::contribute(cells, scatter);
  return download(cells);
}

template <class Duplication>
void expect_our_rules() {
  const double signalling = std::numeric_limits<double>::signaling_NaN(), tiny = 5e-324;
  const std::vector<double> start = {1, nan, -0.0, -0.0, signalling, tiny};
  EXPECT_TRUE(same_bits(combined<ke::ScatterMax, Duplication>(start, {nan, -inf, 0.0}),
                        {1, -inf, 0.0, -0.0, signalling, tiny}));
  EXPECT_TRUE(same_bits(combined<ke::ScatterSum, Duplication, double>(
                            {1, -0.0, -0.0, -0.0, signalling, tiny}, {2, 0.0, -0.0}),
                        {201, 0.0, -0.0, -0.0, signalling, tiny}));

  const auto cells = upload<double>({-inf, 3});
  scatter_of<ke::ScatterMax, Duplication> scatter("max", 2);
  scatter.reset();
  fa::contribute(cells, scatter);
  EXPECT_TRUE(same_bits(download(cells), {-inf, 3}));
}

TEST(ScatterView, KeepsOurRulesInPlace) { expect_our_rules<ke::ScatterNonDuplicated>(); }
TEST(ScatterView, KeepsOurRulesWithDuplicates) { expect_our_rules<ke::ScatterDuplicated>(); }

TEST(ScatterView, TakesOurValueTypes) {
  using complex = Kokkos::complex<double>;
  EXPECT_TRUE(same_bits(
      combined<ke::ScatterSum, ke::ScatterDuplicated, complex>({{1, 2}, {-0.0, 5}}, {{3, -1}}),
      {{301, -98}, {-0.0, 5}}));
  using pair = fa::indexed<float, int>;
  EXPECT_TRUE(same_bits(combined<ke::ScatterMin, ke::ScatterDuplicated, pair>(
                            {{2, 7}, {2, 7}, {2, 7}}, {{2, 3}, {4, 0}}),
                        {{2, 3}, {2, 7}, {2, 7}}));
}

TEST(ScatterView, DuplicatesAColumn) {
  const Kokkos::View<double**, Kokkos::LayoutRight> table("table", 2, 3);
  const auto column = Kokkos::subview(table, Kokkos::ALL, 1);
  const auto scatter = fa::create_scatter_view<ke::ScatterSum, ke::ScatterDuplicated>(column);
  update_with(scatter, std::vector<double>{1, 2});
  fa::contribute(column, scatter);
  EXPECT_EQ(download(table), (std::vector<double>{0, 100, 0, 0, 200, 0}));
}

template <class Op, class Duplication>
void expect_spare_room_to_be_fine_until_it_is_updated() {
  const scatter_of<Op, Duplication> scatter("sums", 900);
  const cells_view small("small", 3), large("large", 901);
  update_with(scatter, std::vector<double>{1, 2, 3, 0});
  fa::contribute(small, scatter);
  EXPECT_EQ(download(small), (std::vector<double>{100, 200, 300}));
  update_with(scatter, std::vector<double>{0, 0, 0, 4});
  EXPECT_THROW(fa::contribute(small, scatter), std::invalid_argument);
  EXPECT_EQ(download(small), (std::vector<double>{100, 200, 300}));
  fa::contribute(large, scatter);
  EXPECT_EQ(download(large)[3], 400);
}

TEST(ScatterView, RefusesASmallerDestinationOnlyIfAnUpdateWouldBeLost) {
  expect_spare_room_to_be_fine_until_it_is_updated<ke::ScatterSum, ke::ScatterNonDuplicated>();
  expect_spare_room_to_be_fine_until_it_is_updated<ke::ScatterSum, ke::ScatterDuplicated>();
  expect_spare_room_to_be_fine_until_it_is_updated<fa::ScatterReproducible,
                                                   ke::ScatterDuplicated>();
}

template <class Op, class Duplication>
void expect_a_copy_to_follow_a_resize_to_the_same_size() {
  scatter_of<Op, Duplication> scatter("sums", 2);
  const auto held_by_a_functor = scatter;
  const cells_view resized("resized", 2), reallocated("reallocated", 2);
  for (int step = 0; step < 3; ++step) {
    scatter.resize(2);
    update_with(held_by_a_functor, std::vector<double>{1, 1});
  }
  fa::contribute(resized, scatter);
  EXPECT_EQ(download(resized), std::vector<double>(2, 300));
  if (KOKKOS_VERSION < 40000 && std::is_same_v<Duplication, ke::ScatterNonDuplicated>)
    return;  // Its Views part.
  for (int step = 0; step < 3; ++step) {
    scatter.realloc(2);
    update_with(held_by_a_functor, std::vector<double>{1, 1});
    fa::contribute(reallocated, scatter);
  }
  EXPECT_EQ(download(reallocated), std::vector<double>(2, 300));
}

TEST(ScatterView, StaysWithItsCopiesIfItsSizeStays) {
  expect_a_copy_to_follow_a_resize_to_the_same_size<ke::ScatterSum, ke::ScatterNonDuplicated>();
  expect_a_copy_to_follow_a_resize_to_the_same_size<ke::ScatterSum, ke::ScatterDuplicated>();
  expect_a_copy_to_follow_a_resize_to_the_same_size<fa::ScatterReproducible,
                                                    ke::ScatterDuplicated>();
}

template <class Duplication>
void expect_new_cells_to_start_at_the_identity() {
  scatter_of<ke::ScatterMin, Duplication> scatter(
      Kokkos::view_alloc(space(), std::string("minima")), 1);
  const auto contributed = [&] {
    const auto cells = upload<double>({99, 99, 99});
    fa::contribute(cells, scatter);
    return download(cells);
  };
  update_with(scatter, std::vector<double>{5});
  EXPECT_EQ(contributed(), (std::vector<double>{5, 99, 99}));
  scatter.resize(2);
  update_with(scatter, std::vector<double>{6, 7});
  EXPECT_EQ(contributed(), (std::vector<double>{5, 7, 99}));
  scatter.realloc(3);
  update_with(scatter, std::vector<double>{8});
  EXPECT_EQ(contributed(), (std::vector<double>{8, 99, 99}));
}

TEST(ScatterView, StartsNewCellsAtTheIdentity) {
  expect_new_cells_to_start_at_the_identity<ke::ScatterNonDuplicated>();
  expect_new_cells_to_start_at_the_identity<ke::ScatterDuplicated>();
}

// As in a file that has not moved yet, once the alias of its members' type has.
TEST(ScatterView, TakesWhatKokkosCreates) {
  using duplication = fa::detail::default_duplication<space>;
  auto cells = upload<double>({1, 2});
  scatter_of<ke::ScatterSum, duplication> scatter;
  scatter = ke::create_scatter_view<ke::ScatterSum, duplication>(cells);
  update_with(scatter, std::vector<double>{3, 4});
  ke::contribute(cells, scatter);
  EXPECT_EQ(download(cells), (std::vector<double>{301, 402}));
}

// Row 170 begins in one marked page and ends in the next.
template <class Scatter>
void add_across_pages(const Scatter& scatter) {
  Kokkos::parallel_for(1, KOKKOS_LAMBDA(int) { scatter.access()(170, 2) += 1; });
}

TEST(ScatterView, ConvertsBetweenFixedAndDynamicExtents) {
  using layout = Kokkos::LayoutRight;
  using fixed = fa::ScatterView<double* [3], layout, space, ke::ScatterSum, ke::ScatterDuplicated>;
  using dynamic =
      fa::ScatterView<double**, layout, space::device_type, ke::ScatterSum, ke::ScatterDuplicated>;
  const Kokkos::View<double**, layout> cells("cells", 400, 3);
  fixed first(cells);
  dynamic second(cells);
  for (int step = 0; step < 2; ++step) {
    add_across_pages(dynamic(first)), add_across_pages(fixed(second));
    contribute(cells, first), contribute(cells, second);
    first.reset(), second.reset();
  }
  EXPECT_EQ(download(cells)[512], 4);
}

TEST(ScatterViewDeathTest, RefusesToConvertToOtherFixedExtents) {
  using layout = Kokkos::LayoutRight;
  using fixed = fa::ScatterView<double* [3], layout, space, ke::ScatterSum, ke::ScatterDuplicated>;
  using dynamic = fa::ScatterView<double**, layout, space, ke::ScatterSum, ke::ScatterDuplicated>;
  const dynamic four_columns("cells", 10, 4);
  EXPECT_DEATH(fixed{four_columns}, "not those that its new type fixes");
}

// As in molecular dynamics: several ScatterViews in a tagged functor that also reduces. They are
// copied inside the kernel, made anew for each step, and accessed even when they are not wanted.
template <class Duplication, class Contribution>
struct pair_style {
  struct half_list {};
  template <class DataType>
  using member = fa::ScatterView<DataType, space::array_layout, space, ke::ScatterSum, Duplication>;
  static constexpr int atoms = 1000;

  member<double* [3]> force;
  member<double*> energy, unwanted;

  KOKKOS_FUNCTION void operator()(half_list /*tag*/, int i, double& total) const {
    const auto copied = force;
    const auto f = copied.template access<Contribution>();
    const auto e = energy.template access<Contribution>();
    const auto nowhere = unwanted.template access<Contribution>();
    for (int c = 0; c < 3; ++c) f(i, c) += 2 * c, f((i + 1) % atoms, c) -= c;
    e[i % 2] += 1;
    if (unwanted.is_allocated()) nowhere(i) += 1;
    total += i;
  }

  void expect_steps() {
    const Kokkos::View<double* [3]> forces("forces", atoms);
    const cells_view energies("energies", 2);
    for (int step = 1; step <= 2; ++step) {
      force = fa::create_scatter_view<ke::ScatterSum, Duplication>(forces);
      energy = fa::create_scatter_view<ke::ScatterSum, Duplication>(energies);
      double total = 0;
      Kokkos::parallel_reduce(Kokkos::RangePolicy<space, half_list>(0, atoms), *this, total);
      if (std::is_same_v<Duplication, ke::ScatterDuplicated>) {
        fa::contribute(forces, force), fa::contribute(energies, energy);
        force = {}, energy = {};
      }
      EXPECT_EQ(total, atoms * (atoms - 1) / 2.0);
      EXPECT_EQ(download(energies), std::vector<double>(2, step * atoms / 2.0));
      const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), forces);
      for (int i = 0; i < 3 * atoms; ++i) ASSERT_EQ(host(i / 3, i % 3), step * (i % 3));
    }
  }
};

TEST(ScatterView, ServesAPairStyle) {
  pair_style<ke::ScatterDuplicated, ke::ScatterNonAtomic>().expect_steps();
  pair_style<ke::ScatterNonDuplicated, ke::ScatterAtomic>().expect_steps();
}

// The nested lambda copies the accessor.
KERNEL_TEST(ScatterView, ServesTeamsAndASubviewWithGaps) {
  const Kokkos::View<double**, Kokkos::LayoutRight> whole("whole", 3, 4);
  const Kokkos::View<double**, Kokkos::LayoutRight> part =
      Kokkos::subview(whole, std::make_pair(1, 3), std::make_pair(1, 3));
  const auto scatter = fa::create_scatter_view(part);
  Kokkos::parallel_for(
      teams(50, Kokkos::AUTO), KOKKOS_LAMBDA(const team& member) {
        const auto out = scatter.access();
        Kokkos::parallel_for(Kokkos::TeamThreadRange(member, 8),
                             [=](int i) { out(i % 2, i / 4) += i < 4 ? 1 : 2; });
      });
  fa::contribute(part, scatter);
  EXPECT_EQ(download(whole), (std::vector<double>{0, 0, 0, 0, 0, 100, 200, 0, 0, 100, 200, 0}));
}

}  // namespace kokkos_test
