// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Each rank takes a share of the same data, and must end with the bits of a serial loop.

#include "exact_sum/terms.hpp"

#include <floatomic/mpi.hpp>
#if defined(FLOATOMIC_HAS_KOKKOS)
#include "kokkos/contributions.hpp"

#include <floatomic/scatter_view.hpp>
#endif

#include <gtest/gtest.h>

#include <complex>

namespace mpi_test {

namespace fa = floatomic;
int rank = 0, ranks = 1;

template <class T>
std::vector<T> share_of(const std::vector<T>& all) {
  std::vector<T> share;
  for (auto i = static_cast<std::size_t>(rank); i < all.size();
       i += static_cast<std::size_t>(ranks)) {
    share.push_back(all[i]);
  }
  return share;
}

// Two elements, so that the operation must step through a buffer.
template <class T>
T all_reduced(T own, MPI_Op operation) {
  T buffer[] = {own, own};
  MPI_Allreduce(MPI_IN_PLACE, buffer, 2, fa::mpi::datatype<T>(), operation, MPI_COMM_WORLD);
  return buffer[1];
}

TEST(Mpi, MinAndMaxKeepTheirRules) {
  using propagating = fa::policy<fa::propagate_nan>;
  const double zero = rank == ranks - 1 ? 0.0 : -0.0;
  EXPECT_FALSE(std::signbit(all_reduced(zero, fa::mpi::max_op<double>())));
  EXPECT_TRUE(std::signbit(all_reduced(-zero, fa::mpi::min_op<double>())));
  EXPECT_EQ(all_reduced(rank == ranks / 2 ? 5.0F : NAN, fa::mpi::max_op<float>()), 5);
  EXPECT_TRUE(std::isnan(
      all_reduced(rank == ranks / 2 ? NAN : 5.0F, fa::mpi::min_op<float>(propagating{}))));
}

TEST(Mpi, AnOperationTakesMpisOwnDatatypeToo) {
  double buffer[] = {1.0 * rank, -1.0 * rank};
  MPI_Allreduce(MPI_IN_PLACE, buffer, 2, MPI_DOUBLE, fa::mpi::max_op<double>(), MPI_COMM_WORLD);
  EXPECT_EQ(buffer[0], ranks - 1);
  EXPECT_EQ(buffer[1], 0);
}

TEST(Mpi, LowestIndexWinsATie) {
  using best = fa::indexed<double, int>;
  best low = fa::min_identity<best>(), high = fa::max_identity<best>();
  for (const best x : share_of<best>({{2, 7}, {NAN, 0}, {1, 9}, {1, 4}, {2, 8}})) {
    low = fa::minimum(low, x);
    high = fa::maximum(high, x);
  }
  EXPECT_EQ(all_reduced(low, fa::mpi::argmin_op<best>()), (best{1, 4}));
  EXPECT_EQ(all_reduced(high, fa::mpi::argmax_op<best>()), (best{2, 7}));
}

TEST(Mpi, ExactSumsDoNotDependOnTheSplit) {
  using number = std::complex<double>;
  std::mt19937_64 random(2);
  const std::vector<double> all = terms::draw<double>(random, 5000, 300, 200, true);
  fa::exact_sum<number> serial, own;
  for (const double x : all) serial += {x, 0.1};
  for (const double x : share_of(all)) own += {x, 0.1};
  EXPECT_EQ(all_reduced(own, fa::mpi::exact_sum_op<number>()).value(), serial.value());
}

#if defined(FLOATOMIC_HAS_KOKKOS)
using namespace kokkos_test;

template <class Real, class... Bound>
std::vector<Real> sums_over(MPI_Comm communicator, std::size_t cells,
                            const std::vector<contribution<Real>>& own, Bound... bound) {
  using Sums = fa::ScatterReproducibleSum<Real*>;
  const auto target = upload(std::vector<Real>(cells));
  const contribute<Sums> body{upload(own)};
  Sums(target, bound...)
      .accumulate(
          space(),
          [&](const typename Sums::accessor& out) {
            Kokkos::parallel_for(own.size(), KOKKOS_LAMBDA(std::size_t i) { body(i, out); });
          },
          fa::mpi::ranks(communicator));
  return download(target);
}

template <class Real, class... Bound>
void expect_serial_sums(Bound... bound) {
  constexpr std::size_t cells = 70000;  // More than one message holds.
  auto all = hard_contributions<Real>(300);
  all.push_back({cells - 1, std::numeric_limits<Real>::infinity()});
  all.push_back({cells - 2, 3});
  const std::vector<Real> sums = sums_over(MPI_COMM_WORLD, cells, share_of(all), bound...);
  EXPECT_TRUE(same_bits(sums, sums_over(MPI_COMM_SELF, cells, all, bound...)));
  EXPECT_TRUE(std::isinf(sums[cells - 1]));
  EXPECT_TRUE(sizeof...(bound) > 0 || sums[cells - 2] == 3);
}

TEST(Mpi, ReproducibleScattersDoNotDependOnTheSplit) {
  expect_serial_sums<float>();
  expect_serial_sums<double>();
  expect_serial_sums<double>(1e305);
}

TEST(Mpi, EveryRankHearsOfAnError) {
  const std::vector<contribution<double>> own = {{0, rank == ranks - 1 ? 2.0 : 1.0}};
  EXPECT_THROW(sums_over(MPI_COMM_WORLD, 1, own, 1.5), std::overflow_error);
  if (ranks > 1) {
    EXPECT_THROW(sums_over(MPI_COMM_WORLD, 1, own, 2.0 + rank), std::invalid_argument);
  }
}

// Why a sum into a View of these extents is refused, or "" if it is not.
template <class DataType, class... Extents>
std::string refusal(MPI_Comm communicator, Extents... extents) {
  const fa::mpi::ranks group(communicator);
  const fa::ScatterReproducibleSum<DataType> sums(
      Kokkos::View<DataType>("target", static_cast<std::size_t>(extents)...));
  try {
    sums.accumulate(space(), [](const auto&) {}, group);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "";
}

void expect_names(const std::string& cause, const std::string& message) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, message);
}

TEST(Mpi, EveryRankHearsThatViewsOfOneSizeDiffer) {
  MPI_Comm all = MPI_COMM_WORLD;
  EXPECT_EQ(refusal<double**>(all, 2, 3), "");
  if (ranks == 1) return;
  const bool is_odd_one = rank == ranks - 1;
  expect_names("extents", is_odd_one ? refusal<double**>(all, 2, 3) : refusal<double**>(all, 3, 2));
  expect_names("rank of its View",
               is_odd_one ? refusal<double**>(all, 6, 1) : refusal<double*>(all, 6));
  expect_names("value type", is_odd_one ? refusal<float*>(all, 6) : refusal<double*>(all, 6));
  expect_names("value type",
               is_odd_one ? refusal<Kokkos::complex<float>*>(all, 0) : refusal<double*>(all, 0));
}

// Runs the contributions through a ScatterReproducible of so many cells, into `target`.
void contribute_over_ranks(const Kokkos::View<double*>& target, std::size_t cells,
                           const std::vector<contribution<double>>& own) {
  const auto sums =
      fa::create_scatter_view<fa::ScatterReproducible>(Kokkos::View<double*>("shape", cells));
  const auto terms = upload(own);
  Kokkos::parallel_for(
      own.size(), KOKKOS_LAMBDA(std::size_t i) { sums.access()(terms(i).cell) += terms(i).value; });
  fa::contribute(target, sums, fa::mpi::ranks(MPI_COMM_WORLD));
}

TEST(Mpi, AReproducibleScatterViewGivesTheBitsOfASerialLoop) {
  constexpr std::size_t cells = 70000;
  auto all = hard_contributions<double>(300);
  all.insert(all.end(), {{cells - 1, inf},
                         {cells - 1, -inf},
                         {cells - 2, 1e308},
                         {cells - 2, 1e308},
                         {cells - 2, -1e308}});
  const auto target = upload(std::vector<double>(cells));
  contribute_over_ranks(target, cells, share_of(all));
  EXPECT_TRUE(same_bits(download(target), local_sums(cells, all)));
}

TEST(Mpi, EveryRankHearsOfAScatterViewsErrorAndKeepsItsView) {
  const bool is_odd_one = rank == ranks - 1;
  const std::vector<double> start = {1, is_odd_one ? 1e308 : 0};
  const auto target = upload(start);
  EXPECT_THROW(
      contribute_over_ranks(target, 2, share_of<contribution<double>>({{0, 1}, {1, 1e308}})),
      std::overflow_error);
  EXPECT_THROW(contribute_over_ranks(is_odd_one ? upload<double>({0}) : target, 2, {{1, 1}}),
               std::invalid_argument);
  if (ranks > 1) {
    EXPECT_THROW(contribute_over_ranks(target, is_odd_one ? 1 : 2, {{0, 1}}),
                 std::invalid_argument);
  }
  EXPECT_EQ(download(target), start);
}

TEST(Mpi, ASumNeedsOneGroupOfRanks) {
  expect_names("MPI_COMM_NULL", refusal<double*>(MPI_COMM_NULL, 1));
  if (ranks == 1) return;
  MPI_Comm half, between_halves;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &between_halves);
  expect_names("intercommunicator", refusal<double*>(between_halves, 1));
  EXPECT_EQ(refusal<double*>(half, 1), "");
  MPI_Comm_free(&between_halves);
  MPI_Comm_free(&half);
}
#endif

}  // namespace mpi_test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &mpi_test::rank);
  MPI_Comm_size(MPI_COMM_WORLD, &mpi_test::ranks);
  testing::InitGoogleTest(&argc, argv);
  int status = 0;
  {
#if defined(FLOATOMIC_HAS_KOKKOS)
    const Kokkos::ScopeGuard kokkos;
#endif
    status = RUN_ALL_TESTS();
  }
  MPI_Finalize();
  return status;
}
