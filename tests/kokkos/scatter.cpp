// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kokkos/support.hpp"

#include "harness/types.hpp"

#include <cstdint>
#include <random>
#include <string>
#include <type_traits>

namespace kokkos_test {

using fa::scatter_method;
constexpr scatter_method methods[] = {scatter_method::automatic, scatter_method::private_copies,
                                      scatter_method::private_pages, scatter_method::atomics};
using Sum = fa::ScatterSum<double*>;

// A cell cannot be read, so `out(0) = out(1)` could only do nothing.
using sum_cell = decltype(std::declval<Sum::accessor>()(0));
static_assert(!std::is_assignable_v<sum_cell, sum_cell>);

bool is_serial() { return space().concurrency() == 1; }

// Every method must leave the bits that a serial loop over `combine` does.
template <class Target, class T = typename Target::value_type>
void expect_serial_result(const std::vector<T>& pool, const std::vector<T>& starts,
                          std::common_type_t<T (*)(T, T)> combine) {
  std::mt19937 random(3);
  for (const std::size_t cells : {1U, 7U, 300U, 2500U, 20000U}) {
    std::vector<T> initial(cells), values(30000);
    std::vector<std::size_t> slots(values.size());
    for (T& x : initial) x = starts[random() % starts.size()];
    std::vector<T> expected = initial;
    for (std::size_t i = 0; i < values.size(); ++i) {
      slots[i] = random() % cells / 2 * 2;  // Odd cells get nothing.
      values[i] = pool[random() % (1 + slots[i] / 2 % pool.size())];
      expected[slots[i]] = combine(expected[slots[i]], values[i]);
    }
    const auto slot = upload(slots);
    const auto value = upload(values);
    for (const scatter_method method : methods) {
      // A host's sparse copies cannot tell a sum of +0 from no update.
      if (std::is_same_v<T, types::pair> && on_host && method == scatter_method::private_pages)
        continue;
      const auto target = upload(initial);
      const scatter_method used = fa::parallel_scatter(
          "test", values.size(),
          KOKKOS_LAMBDA(std::size_t i, const typename Target::accessor& out) {
            out(slot(i)).update(value(i));
          },
          Target(target, {method}));
      EXPECT_TRUE(same_bits(download(target), expected))
          << cells << " cells, method " << static_cast<int>(used);
      // On a GPU only a sum has tiles, and only a small one fits whole.
      EXPECT_TRUE(used == method || method == scatter_method::automatic ||
                  (!on_host && used == scatter_method::atomics));
    }
  }
}

const std::vector<double> awkward = {nan, -inf, -nan, inf, -0.0, 0.0, -1.5, 2.5};

TEST(Scatter, MinAndMaxHaveTheSameBitsByEveryMethod) {
  using propagating = fa::policy<fa::propagate_nan>;
  expect_serial_result<fa::ScatterMax<double*>>(
      awkward, awkward, [](double a, double b) { return fa::maximum(a, b); });
  expect_serial_result<fa::ScatterMin<double*, space, propagating>>(
      std::vector<double>(awkward.rbegin(), awkward.rend()), awkward,
      [](double a, double b) { return fa::minimum(a, b, propagating{}); });
}

TEST(Scatter, ArgMinHasTheSameBitsByEveryMethod) {
  using best = fa::indexed<float, int>;
  std::vector<best> pool;
  for (const double x : awkward)
    pool.insert(pool.end(), {{static_cast<float>(x), 5}, {static_cast<float>(x), 2}});
  expect_serial_result<fa::ScatterArgMin<best*>>(pool, pool,
                                                 [](best a, best b) { return fa::minimum(a, b); });
}

KERNEL_TEST(Scatter, AMemberThatGetsOnlyNegativeZerosKeepsItsSign) {
  using Pairs = fa::ScatterSum<types::pair*>;
  for (const scatter_method method : methods) {
    const auto target = upload<types::pair>({{-0.0F, 0}});
    fa::parallel_scatter(
        5000, KOKKOS_LAMBDA(int, const Pairs::accessor& out) { out(0) += types::pair{-0.0F, 1}; },
        Pairs(target, {method}));
    EXPECT_TRUE(same_bits(download(target), {{-0.0F, 5000}}));
  }
}

TEST(Scatter, SumsCombineIntoTheTarget) {
  expect_serial_result<fa::ScatterSum<types::pair*>, types::pair>(
      {{-0.0F, 1}, {2, -3}, {0.5F, 0}}, {{-0.0F, 4}, {7, -0.0F}},
      [](types::pair a, types::pair b) { return types::pair{a.x + b.x, a.y + b.y}; });
}

scatter_method add_ones(std::int64_t count, const Sum& target) {
  return fa::parallel_scatter(
      "ones", count, KOKKOS_LAMBDA(std::int64_t, const Sum::accessor& out) { out(0) += 1; },
      target);
}

TEST(Scatter, CellsWithoutContributionsKeepTheirBits) {
  const std::vector<double> odd = {0, -0.0, -std::numeric_limits<double>::signaling_NaN(), 5e-324};
  for (const scatter_method method : methods) {
    const auto target = upload(odd);
    add_ones(0, Sum(target, {method}));
    add_ones(5000, Sum(target, {method}));
    EXPECT_TRUE(same_bits(download(target), {5000, odd[1], odd[2], odd[3]}));
    add_ones(0, Sum(Kokkos::View<double*>("empty", 0), {method}));
  }
}

TEST(Scatter, PicksItsMethodWithinTheMemoryBound) {
  const Kokkos::View<double*> small("small", 16), large("large", 1 << 20);
  const auto unless_serial = [](scatter_method m) {
    return is_serial() && fa::detail::is_only_thread() ? scatter_method::plain : m;
  };
  EXPECT_EQ(add_ones(100000, Sum(small)), unless_serial(scatter_method::private_copies));
  EXPECT_EQ(add_ones(1000, Sum(large)), unless_serial(scatter_method::atomics));
  EXPECT_EQ(add_ones(100000, Sum(small, {scatter_method::private_copies, 64})),
            scatter_method::atomics);
  EXPECT_EQ(download(small)[0], 200000);
  if (!is_serial()) {
    EXPECT_THROW(add_ones(1, Sum(small, {scatter_method::plain})), std::invalid_argument);
  }
}

TEST(Scatter, KeepsItsViewAlive) {
  const Kokkos::View<double*> cells("cells", 1);
  const Sum plain(cells);
  const fa::ScatterReproducibleSum<double*> reproducible(cells);
  EXPECT_EQ(cells.use_count(), 3);
}

TEST(Scatter, ATargetCanGetItsViewLater) {
  Sum later;
  EXPECT_THROW(add_ones(1, later), std::invalid_argument);
  EXPECT_THROW(fa::ScatterReproducibleSum<double*>().accumulate(space(), [](const auto&) {}),
               std::invalid_argument);
  const Kokkos::View<double*> cells("cells", 1);
  later = Sum(cells);
  add_ones(3, later);
  EXPECT_EQ(download(cells)[0], 3);
}

struct asks_for_scratch {
  static constexpr std::size_t bytes = 30000;
  std::size_t team_shmem_size(int /*team_size*/) const { return bytes; }
  KOKKOS_FUNCTION void operator()(const team& member, const Sum::accessor& out) const {
    if (member.team_shmem().get_shmem(+bytes) != nullptr) out.access()(0) += 1;
  }
};

TEST(Scatter, GivesAFunctorTheScratchThatItAsksFor) {
  const Kokkos::View<double*> served("served", 1);
  fa::parallel_scatter(teams(3, 1), asks_for_scratch{}, Sum(served));
  EXPECT_EQ(download(served)[0], 3);
}

KERNEL_TEST(Scatter, CountsPast2To31) {
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 5;
  using Max = fa::ScatterMax<double*>;
  const Kokkos::View<double*> last("last", 1);
  fa::parallel_scatter(
      count,
      KOKKOS_LAMBDA(std::int64_t i, const Max::accessor& out) {
        if (i >= count - 9) out(0).max(static_cast<double>(i));
      },
      Max(last));
  EXPECT_EQ(download(last)[0], static_cast<double>(count - 1));
}

using Grid = fa::ScatterSum<double***>;

struct deposit {
  struct doubled {};

  KOKKOS_FUNCTION void operator()(int i, int j, const Grid::accessor& out) const {
    out(i % 2, j % 3, 1) += j;
  }
  KOKKOS_FUNCTION void operator()(doubled, int i, const Grid::accessor& out) const {
    out(i % 2, 0, 0) -= 2;
  }
  KOKKOS_FUNCTION void operator()(const team& member, const Grid::accessor& out) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(member, 10), [&](int) { out(1, 2, 0) += 1; });
  }
};

TEST(Scatter, TakesEveryKindOfPolicyAndAStridedTarget) {
  for (const scatter_method method : methods) {
    const Kokkos::View<double***, Kokkos::LayoutLeft> whole("whole", 3, 3, 2);
    const Grid grid(Kokkos::subview(whole, std::make_pair(1, 3), Kokkos::ALL, Kokkos::ALL),
                    {method});
    fa::parallel_scatter(Kokkos::MDRangePolicy<Kokkos::Rank<2>>({10, 3}, {4010, 6}), deposit{},
                         grid);
    fa::parallel_scatter(Kokkos::RangePolicy<deposit::doubled>(5, 10), deposit{}, grid);
    fa::parallel_scatter(
        Kokkos::RangePolicy<deposit::doubled, Kokkos::Schedule<Kokkos::Dynamic>>(0, 2), deposit{},
        grid);
    fa::parallel_scatter(teams(7, Kokkos::AUTO), deposit{}, grid);
    EXPECT_EQ(download(whole), (std::vector<double>{0, -6, -8, 0, 0, 0, 0, 0, 70, 0, 6000, 6000, 0,
                                                    8000, 8000, 0, 10000, 10000}));
  }
}

// Kokkos rounds the count up to whole blocks, in the type of the index.
KERNEL_TEST(Scatter, CountsUpToTheLargestInt) {
  constexpr int count = std::numeric_limits<int>::max() - 126;
  const Kokkos::View<double*> last("last", 1);
  fa::parallel_scatter(
      count,
      KOKKOS_LAMBDA(int i, const Sum::accessor& out) {
        if (i >= count - 9) out(0) += 1;
      },
      Sum(last, {scatter_method::atomics}));
  EXPECT_EQ(download(last)[0], 9);
}

struct alignas(32) four_doubles {
  double a, b, c, d;
};

// The first target's copies end on an odd boundary, where the second's may not begin.
KERNEL_TEST(Scatter, CopiesKeepAlignment) {
  using Wide = fa::ScatterSum<four_doubles*>;
  const Kokkos::View<double*> narrow("narrow", 1026);
  const Kokkos::View<four_doubles*> wide("wide", 2);
  const auto body = KOKKOS_LAMBDA(int i, const Sum::accessor& a, const Wide::accessor& b) {
    a(i % 3) += 1;
    b(i % 2) += {1, 2, 3, 4};
  };
  const fa::scatter_options copies{scatter_method::private_copies};
  const Sum first(narrow, copies);
  const Wide second(wide, copies);
  EXPECT_EQ(fa::parallel_scatter(9001, body, first, second),
            on_host || has_senders ? scatter_method::private_copies : scatter_method::atomics);
  EXPECT_EQ(download(narrow)[0], 3001);
  EXPECT_EQ(download(narrow)[2], 3000);
  EXPECT_EQ(download(wide)[1].d, 18000);
}

#if KOKKOS_VERSION >= 40000
struct tool_events {
  std::vector<std::string> kernels;
  std::vector<std::uint32_t> fenced_devices, kernel_devices;
  std::uint64_t allocated_bytes = 0;
} events;

KERNEL_TEST(Scatter, LabelsItsKernelsAndStaysOnItsInstance) {
  namespace tools = Kokkos::Tools::Experimental;
  const space instance = Kokkos::Experimental::partition_space(space(), std::vector<int>{1})[0];
  const Kokkos::View<double*> target("target", 4);
  const auto scatter_by = [&](scatter_method method) {
    fa::parallel_scatter(
        "mine", Kokkos::RangePolicy<>(instance, 0, 10000),
        KOKKOS_LAMBDA(int i, const Sum::accessor& out) { out(i % 4)++; }, Sum(target, {method}));
  };
  scatter_by(scatter_method::private_copies);  // Kokkos sets a new instance up on first use.
  tools::set_request_tool_settings_callback([](std::uint32_t, tools::ToolSettings* settings) {
    settings->requires_global_fencing = false;
  });
  tools::set_begin_parallel_for_callback(
      [](const char* name, std::uint32_t device, std::uint64_t*) {
        events.kernels.emplace_back(name);
        events.kernel_devices.push_back(device);
      });
  tools::set_begin_fence_callback([](const char* name, std::uint32_t device, std::uint64_t*) {
    if (std::string(name).find("Kokkos::Tools") == std::string::npos)
      events.fenced_devices.push_back(device);
  });
  tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*,
                                       std::uint64_t bytes) { events.allocated_bytes += bytes; });
  for (const scatter_method method : methods) scatter_by(method);
  tools::set_callbacks({});
  instance.fence();

  EXPECT_EQ(download(target)[3], 12500);
  EXPECT_EQ(std::count(events.kernels.begin(), events.kernels.end(), "mine"), 4);
  for (const std::string& name : events.kernels)
    EXPECT_TRUE(name == "mine" || name.rfind("floatomic::scatter::", 0) == 0) << name;
  for (const std::uint32_t device : events.kernel_devices)
    EXPECT_EQ(device, tools::device_id(instance));
  for (const std::uint32_t device : events.fenced_devices)
    EXPECT_EQ(device, tools::device_id(instance));
  EXPECT_EQ(events.allocated_bytes, 0U);
}
#else
TEST(Scatter, LabelsItsKernelsAndStaysOnItsInstance) {
  GTEST_SKIP() << "needs Kokkos 4's instances and tools";
}
#endif

}  // namespace kokkos_test
