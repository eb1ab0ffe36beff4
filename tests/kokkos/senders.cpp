// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// A GPU's senders against a serial loop, on seeded random shapes. A host runs its own methods here.

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <cmath>
#include <cstdint>
#include <random>
#include <string>

namespace kokkos_test {

using fa::scatter_method;

// Adds `value`, and twice that, and so on, to some neighbouring columns of a row.
template <class T>
struct stretch {
  int row, first_column, columns;
  T value;
};

// Each point has a list of its own length, so that the lanes diverge.
template <class T>
struct add_stretches {
  const stretch<T>* stretches;
  const int* list_starts;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int point, const Out& out) const {
    for (int i = list_starts[point]; i < list_starts[point + 1]; ++i) {
      const stretch<T> own = stretches[i];
      for (int d = 0; d < own.columns; ++d)
        out(own.row, own.first_column + d) += own.value * static_cast<T>(d + 1);
    }
  }
};

// A problem whose sums are exact in any order.
template <class T>
class random_problem {
 public:
  int rows, columns, points;

  random_problem(unsigned seed, int fixed_columns) : random_(seed) {
    rows = 1 + below(1 << below(16));
    columns = fixed_columns > 0 ? fixed_columns : 1 + below(9);
    points = seed % 7 == 0 ? below(100) : on_host ? 4000 : 70000;
    const int pattern = below(4), run = 1 + below(40);
    const bool are_lists_even = below(2) == 0;
    for (int point = 0; point < points; ++point) {
      for (int left = are_lists_even ? 2 : below(4); left > 0; --left) {
        const int wanted = pattern == 0   ? point / run + left
                           : pattern == 1 ? point / run + below(60)
                           : pattern == 2 ? below(1 << below(16))
                                          : below(rows);
        add_stretch(wanted % rows, are_lists_even);
      }
      list_starts_.push_back(static_cast<int>(stretches_.size()));
    }
    stretches_there_ = upload(stretches_);
    list_starts_there_ = upload(list_starts_);
  }

  add_stretches<T> kernel() const { return {stretches_there_.data(), list_starts_there_.data()}; }

  // Cells that get nothing hold what an add of zero would change.
  template <class View>
  void start(const View& view) const {
    const auto host = Kokkos::create_mirror_view(view);
    const T delicate[] = {T(-0.0), std::numeric_limits<T>::denorm_min(),
                          std::numeric_limits<T>::signaling_NaN()};
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column)
        host(row, column) = is_spared(row) ? delicate[(row + column) % 3] : T(-0.0);
    }
    Kokkos::deep_copy(view, host);
  }

  template <class View>
  testing::AssertionResult is_solved_in(const View& view, int times = 1) const {
    const View started("started", view.layout());
    start(started);
    const auto expected = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), started);
    for (int time = 0; time < times; ++time) {
      for (const stretch<T>& own : stretches_) {
        for (int d = 0; d < own.columns; ++d)
          expected(own.row, own.first_column + d) += own.value * static_cast<T>(d + 1);
      }
    }
    std::vector<T> wanted = download(expected), found = download(view);
    // A sum's NaN may have any payload.
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns && !is_spared(row); ++column) {
        const auto at = static_cast<std::size_t>(&expected(row, column) - expected.data());
        if (std::isnan(wanted[at]) && std::isnan(found[at])) found[at] = wanted[at];
      }
    }
    return same_bits(found, wanted) << " of " << rows << " by " << columns;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  static bool is_spared(int row) { return row % 11 == 10; }

  void add_stretch(int row, bool is_whole) {
    if (is_spared(row)) --row;
    const int first = is_whole ? 0 : below(columns);
    auto value = static_cast<T>(below(5) - 2);
    // A GPU's float add may flush subnormals, and its double add may not.
    if (row % 11 == 7 && sizeof(T) == 8) value *= std::numeric_limits<T>::denorm_min();
    if (row % 11 == 8) value = static_cast<T>(below(50) == 0 ? 0.0 : -0.0);
    if (row % 11 == 9 && below(20) == 0) value = static_cast<T>(below(2) == 0 ? inf : nan);
    stretches_.push_back({row, first, is_whole ? columns : 1 + below(columns - first), value});
  }

  std::mt19937 random_;
  std::vector<stretch<T>> stretches_;
  std::vector<int> list_starts_ = {0};
  Kokkos::View<stretch<T>*> stretches_there_;
  Kokkos::View<int*> list_starts_there_;
};

constexpr unsigned seeds = 24;

template <class DataType, class T, class Layout>
void expect_every_method_to_solve(const random_problem<T>& problem) {
  const Kokkos::View<DataType, Layout> view(
      "view",
      Layout(static_cast<std::size_t>(problem.rows), static_cast<std::size_t>(problem.columns)));
  for (const auto method :
       {scatter_method::atomics, scatter_method::private_copies, scatter_method::private_pages}) {
    // A host's sparse copies cannot tell a total of +0 from no update.
    if (on_host && method == scatter_method::private_pages) continue;
    problem.start(view);
    const scatter_method used = fa::parallel_scatter(problem.points, problem.kernel(),
                                                     fa::ScatterSum<DataType>(view, {method}));
    EXPECT_TRUE(problem.is_solved_in(view)) << "by method " << static_cast<int>(used);
    if (has_senders) {
      EXPECT_TRUE(used == method || problem.points == 0 ||
                  (method == scatter_method::private_copies && view.size() > 3000));
    }
  }
}

TEST(Senders, RowsOfThreeDoubles) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    const random_problem<double> problem(seed, 3);
    expect_every_method_to_solve<double* [3], double, Kokkos::LayoutRight>(problem);
    expect_every_method_to_solve<double* [3], double, Kokkos::LayoutLeft>(problem);
  }
}

TEST(Senders, RowsOfAnyNumberOfFloats) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    const random_problem<float> problem(100 + seed, 0);
    expect_every_method_to_solve<float**, float, Kokkos::LayoutRight>(problem);
    expect_every_method_to_solve<float**, float, Kokkos::LayoutLeft>(problem);
  }
}

// Whatever it tries and learns on the way, each call adds the same.
TEST(Senders, ATargetMayChangeItsMethodBetweenCalls) {
  constexpr int calls = 6;
  for (unsigned seed = 1; seed < 7; ++seed) {
    const random_problem<double> problem(seed, 3);
    const Kokkos::View<double* [3], Kokkos::LayoutRight> view(
        "view", static_cast<std::size_t>(problem.rows));
    problem.start(view);
    const fa::ScatterSum<double* [3]> target(view);
    for (int call = 0; call < calls; ++call) {
      fa::parallel_scatter(problem.points, problem.kernel(), target);
      space().fence();
    }
    EXPECT_TRUE(problem.is_solved_in(view, calls)) << "with seed " << seed;
  }
}

template <class Layout>
void expect_scatter_view_to_solve(unsigned seed) {
  const random_problem<double> problem(seed, 0);
  const Kokkos::View<double**, Layout> view("view", static_cast<std::size_t>(problem.rows),
                                            static_cast<std::size_t>(problem.columns));
  problem.start(view);
  using namespace Kokkos::Experimental;
  const auto sums = fa::create_scatter_view<ScatterSum, ScatterNonDuplicated, ScatterAtomic>(view);
  const auto kernel = problem.kernel();
  const auto body = KOKKOS_LAMBDA(int point) { kernel(point, sums.access()); };
  Kokkos::parallel_for(static_cast<std::size_t>(problem.points), body);
  const std::string label = std::to_string(seed);
  int calls = 1;
  for (; calls <= (has_senders ? fa::detail::way_count : 1); ++calls) {
    fa::detail::pins.set(label, fa::detail::only(static_cast<fa::detail::way>(calls - 1)));
    fa::parallel_for(label, problem.points, body);
  }
  fa::pin_method(label, fa::gpu_method::automatic);
  for (const int end = calls + (has_senders ? 12 : 1); calls < end; ++calls) {
    fa::parallel_for(label, problem.points, body);
    space().fence();
  }
  EXPECT_TRUE(problem.is_solved_in(view, calls)) << "with seed " << seed;
}

TEST(Senders, AScatterViewUsesThemInOurLaunch) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    expect_scatter_view_to_solve<Kokkos::LayoutRight>(seed);
    expect_scatter_view_to_solve<Kokkos::LayoutLeft>(seed);
  }
}

struct several_arrays {
  using value_type = double;  // Kokkos 3.4 cannot deduce it from two operators.
  template <class DataType, class Op = Kokkos::Experimental::ScatterSum>
  using scatter = fa::ScatterView<DataType, Kokkos::LayoutLeft, space, Op>;

  scatter<Kokkos::complex<double>**> waves;
  scatter<float**, Kokkos::Experimental::ScatterMax> peaks;
  scatter<std::int64_t**, Kokkos::Experimental::ScatterMin> firsts;
  scatter<int**> counts, same_counts, fifth;

  // Lanes update different arrays at once.
  KOKKOS_FUNCTION void operator()(int i) const {
    const int row = i / 3 % 1000;
    for (int c = 0; c < 3; ++c) {
      waves.access()(row, c) -= Kokkos::complex<double>(c, 0.5);
      peaks.access()(row, c).update(static_cast<float>(i + c));
      firsts.access()(row, c).update(-i - c);
      if (i % 3 == 0) counts.access()(row, c) += 1;
      if (i % 3 == 1) same_counts.access()(row, c) += 2;
      if (i % 3 == 2) fifth.access()(row, c) += 4;
    }
  }

  KOKKOS_FUNCTION void operator()(int i, double& total) const {
    (*this)(i);
    total += 1;
  }
};

TEST(Senders, EveryMethodServesEveryOperationAndSeveralArraysAtOnce) {
  constexpr int rows = 1000, turns = 20, points = 3 * rows * turns;
  using method = fa::gpu_method;
  for (const method pinned : {method::folded, method::direct, method::queue, method::row_major_copy,
                              method::tile, method::spread_copies}) {
    SCOPED_TRACE(static_cast<int>(pinned));
    const Kokkos::View<Kokkos::complex<double>**, Kokkos::LayoutLeft> waves("waves", rows, 3);
    const Kokkos::View<float**, Kokkos::LayoutLeft> peaks("peaks", rows, 3);
    const Kokkos::View<std::int64_t**, Kokkos::LayoutLeft> firsts("firsts", rows, 3);
    const Kokkos::View<int**, Kokkos::LayoutLeft> counts("counts", rows, 3),
        fifth("fifth", rows, 3);
    several_arrays kernel{waves, peaks, firsts, counts, {}, fifth};
    kernel.same_counts = kernel.counts;
    fa::pin_method("several", pinned);
    double total = 0;
    fa::parallel_for("several", points, kernel);
    fa::parallel_reduce("several", points, kernel, total);
    fa::contribute(waves, kernel.waves);
    fa::contribute(peaks, kernel.peaks);
    fa::contribute(firsts, kernel.firsts);
    fa::contribute(counts, kernel.counts);
    fa::contribute(fifth, kernel.fifth);

    std::vector<Kokkos::complex<double>> expected_waves;
    std::vector<float> expected_peaks;
    std::vector<std::int64_t> expected_firsts;
    for (int c = 0; c < 3; ++c) {
      for (int row = 0; row < rows; ++row) {
        const int last = points - 3 * (rows - row) + 2 + c;
        expected_waves.emplace_back(-6 * turns * c, -3 * turns);
        expected_peaks.push_back(static_cast<float>(last));
        expected_firsts.push_back(-last);
      }
    }
    EXPECT_EQ(total, points);
    EXPECT_EQ(download(waves), expected_waves);
    EXPECT_EQ(download(peaks), expected_peaks);
    EXPECT_EQ(download(firsts), expected_firsts);
    EXPECT_EQ(download(counts), std::vector<int>(3 * rows, 6 * turns));
    EXPECT_EQ(download(fifth), std::vector<int>(3 * rows, 8 * turns));
  }
}

// Each team keeps its own numbers in scratch memory, beside that of the senders.
// As a class that is its own functor often is. It reads a member by a run-time index.
struct large_functor {
  static constexpr int entries = 1500;
  fa::ScatterView<double*> sums;
  double table[entries];

  KOKKOS_FUNCTION void operator()(int i) const { sums.access()(i % 3) += table[i % entries]; }
};

TEST(Senders, AFunctorMayHaveManyKilobytes) {
  using method = fa::gpu_method;
  for (const method pinned : {method::direct, method::queue, method::tile}) {
    const Kokkos::View<double*> sums("sums", 3);
    large_functor kernel{sums, {}};
    for (int i = 0; i < large_functor::entries; ++i) kernel.table[i] = i;
    fa::pin_method("large", pinned);
    fa::parallel_for("large", 10 * large_functor::entries, kernel);
    fa::contribute(sums, kernel.sums);
    EXPECT_EQ(download(sums), (std::vector<double>{3742500, 3747500, 3752500}));
  }
}

KERNEL_TEST(Senders, TeamsKeepTheirScratchMemoryAndTheirSize) {
  using namespace Kokkos::Experimental;
  using numbers = Kokkos::View<int*, space::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  constexpr int league = 300, own = 501, rows = 700;
  constexpr int padding = 8;  // Kokkos aligns each View in scratch memory.
  std::vector<int> first_sizes;
  for (int taken = 0; taken < (has_senders ? fa::detail::way_count : 1); ++taken) {
    const Kokkos::View<double**, Kokkos::LayoutLeft> sums("sums", rows, 3);
    const Kokkos::View<int*> sizes("sizes", league);
    const auto scatter = fa::create_scatter_view<ScatterSum, ScatterDuplicated>(sums);
    teams policy(league, Kokkos::AUTO, on_host ? 1 : 4);
    policy.set_scratch_size(0, Kokkos::PerTeam(4 * own + padding), Kokkos::PerThread(4 + padding));
    fa::detail::pins.set("teams", fa::detail::only(static_cast<fa::detail::way>(taken)));
    fa::parallel_for(
        "teams", policy, KOKKOS_LAMBDA(const team& member) {
          const numbers places(member.team_scratch(0), own), weight(member.thread_scratch(0), 1);
          Kokkos::single(Kokkos::PerThread(member), [&] { weight(0) = 2; });
          Kokkos::parallel_for(Kokkos::TeamVectorRange(member, own), [&](int i) {
            places(own - 1 - i) = (member.league_rank() * own + i) % rows;
          });
          member.team_barrier();
          Kokkos::parallel_for(Kokkos::TeamVectorRange(member, own), [&](int i) {
            for (int c = 0; c < 3; ++c) scatter.access()(places(i), c) += weight(0);
          });
          Kokkos::single(Kokkos::PerTeam(member),
                         [&] { sizes(member.league_rank()) = member.team_size(); });
        });
    fa::contribute(sums, scatter);
    std::vector<double> expected(3 * rows);
    for (std::size_t i = 0; i < league * own; ++i) {
      for (std::size_t c = 0; c < 3; ++c) expected[i % rows + c * rows] += 2;
    }
    EXPECT_EQ(download(sums), expected) << "in way " << taken;
    if (taken == 0) first_sizes = download(sizes);
    EXPECT_EQ(download(sizes), first_sizes) << "in way " << taken;
  }
}

// The row-major copy is merged after the kernel, which the reduction must wait for too.
KERNEL_TEST(Senders, AReductionReturnsOnlyOnceItsUpdatesHaveLanded) {
  constexpr int rows = 1 << (on_host ? 10 : 21);
  const Kokkos::View<double* [3], Kokkos::LayoutLeft> sums("sums", rows);
  using namespace Kokkos::Experimental;
  const auto scatter =
      fa::create_scatter_view<ScatterSum, ScatterNonDuplicated, ScatterAtomic>(sums);
  fa::detail::pins.set("awaited", fa::detail::only(fa::detail::way::copy));
  for (int call = 1; call < 4; ++call) {
    int count = 0;
    fa::parallel_reduce(
        "awaited", rows,
        KOKKOS_LAMBDA(int i, int& total) {
          scatter.access()(i, 2) += 1;
          total += 1;
        },
        count);
#if defined(KOKKOS_ENABLE_CUDA)
    EXPECT_EQ(cudaStreamQuery(space().cuda_stream()), cudaSuccess);
#endif
    EXPECT_EQ(download(sums).back(), call);
  }
}

KERNEL_TEST(Senders, APinnedMethodTakesAnEmptyLeague) {
  const Kokkos::View<double*> sums("sums", 100);
  using Sum = fa::ScatterSum<double*>;
  for (const auto method : {fa::gpu_method::queue, fa::gpu_method::tile}) {
    fa::pin_method("empty", method);
    fa::parallel_scatter(
        "empty", teams(0, 1), KOKKOS_LAMBDA(const team&, const Sum::accessor& out) { out(0) += 1; },
        Sum(sums));
  }
  EXPECT_EQ(download(sums), std::vector<double>(100));
}

#if defined(KOKKOS_ENABLE_CUDA)
KERNEL_TEST(Senders, AGraphKeepsNoMemoryOfThePool) {
  constexpr int rows = 1 << 16;
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  {
    const space instance(stream);
    const Kokkos::View<double* [3], Kokkos::LayoutLeft> sums("sums", rows);
    const auto scatter = fa::create_scatter_view(sums);
    fa::pin_method("captured", fa::gpu_method::row_major_copy);
    const auto body = KOKKOS_LAMBDA(int i) { scatter.access()(i, 2) += 1; };
    const Kokkos::RangePolicy<> range(instance, 0, rows);
    fa::parallel_for("captured", range, body);
    instance.fence();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    fa::parallel_for("captured", range, body);
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    std::size_t nodes = 0;
    cudaGraphGetNodes(graph, nullptr, &nodes);
    EXPECT_EQ(nodes, 1U);
    fa::detail::pooled_memory<space>::idle.free_all();
    cudaGraphInstantiateWithFlags(&replay, graph, 0);
    cudaGraphLaunch(replay, stream);
    EXPECT_EQ(download(sums).back(), 2);
    cudaGraphExecDestroy(replay);
    cudaGraphDestroy(graph);
  }
  fa::detail::pooled_memory<space>::idle.free_all();
  cudaStreamDestroy(stream);
}
#endif

using Forces = fa::ScatterSum<double* [3]>;

KOKKOS_INLINE_FUNCTION auto element_of_a_copy(const Forces::accessor& out, int row, int column) {
  const Forces::accessor copy = out;  // NOLINT(performance-unnecessary-copy-initialization)
  copy(row, 0) += 1;
  return copy(row, column);
}

// With a reducer the blocks are Kokkos' teams.
KERNEL_TEST(Senders, TargetsShareABlockWithEachOtherAndAReducer) {
  SKIP_UNLESS_TEAMS_REDUCE();
  using Peaks = fa::ScatterMax<float*>;
  using Counts = fa::ScatterSum<double*>;
  constexpr int points = 60000, rows = 5000;
  const Kokkos::View<double* [3], Kokkos::LayoutRight> forces("forces", rows);
  const Kokkos::View<float*> peaks("peaks", rows);
  const Kokkos::View<double*> few("few", 4), many("many", points);
  const auto body =
      KOKKOS_LAMBDA(int i, const Forces::accessor& f, const Peaks::accessor& peak,
                    const Counts::accessor& a, const Counts::accessor& b, double& total) {
    const int row = i * 7 % rows;
    f(row, 0) += 2;
    auto kept = f(row, 2);
    element_of_a_copy(f, row, 1) -= 4;
    f(row, 1) += 8;
    kept += 16;
    peak(row).max(static_cast<float>(i));
    a(i % 4) += 1;
    b(i) += 1;
    total += 1;
  };
  const Forces first(forces, {scatter_method::private_pages});
  const Peaks second(peaks, {scatter_method::private_pages});
  const Counts third(few, {scatter_method::private_copies}),
      fourth(many, {scatter_method::atomics});
  double total = 0;
  const scatter_method used =
      fa::parallel_scatter(points, body, first, second, third, fourth, Kokkos::Sum<double>(total));

  EXPECT_EQ(used, on_host || has_senders ? scatter_method::private_pages : scatter_method::atomics);
  EXPECT_EQ(total, points);
  std::vector<double> expected_forces;
  for (int row = 0; row < rows; ++row) expected_forces.insert(expected_forces.end(), {36, 48, 192});
  std::vector<float> expected_peaks(rows);
  for (int i = 0; i < points; ++i)
    expected_peaks[static_cast<std::size_t>(i * 7 % rows)] = static_cast<float>(i);
  EXPECT_TRUE(same_bits(download(forces), expected_forces));
  EXPECT_TRUE(same_bits(download(peaks), expected_peaks));
  EXPECT_EQ(download(few), std::vector<double>(4, points / 4.0));
  EXPECT_EQ(download(many), std::vector<double>(points, 1));
}

}  // namespace kokkos_test
