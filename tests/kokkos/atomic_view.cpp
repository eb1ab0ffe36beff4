// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kokkos/support.hpp"

#include <cstdint>

namespace kokkos_test {

using namespace Kokkos;

KERNEL_TEST(AtomicView, UpdatesASubviewOfAnyLayout) {
  const View<double***, LayoutLeft> whole("whole", 2, 3, 2);
  const auto middle = fa::atomic_view(subview(whole, ALL, 1, ALL), fa::policy<fa::propagate_nan>{});
  parallel_for(
      1000, KOKKOS_LAMBDA(int i) {
        middle(0, 0) += 2;
        middle(0, 0)--;
        middle.access()(1, 0) -= i;
        middle(0, 1).min(-i);
        middle(1, 1).max(i);
      });
  EXPECT_EQ(middle.extent(1), 2U);
  EXPECT_EQ(download(whole),
            (std::vector<double>{0, 0, 1000, -499500, 0, 0, 0, 0, -999, 999, 0, 0}));
}

KERNEL_TEST(AtomicView, WrapsAnAtomicViewAndScratch) {
  using number = complex<float>;
  using scratch = View<number*, space::scratch_memory_space, MemoryTraits<Unmanaged>>;
  const View<number*> total("total", 1);
  const fa::atomic_view shared(View<number*, MemoryTraits<Atomic>>{total});
  parallel_for(
      teams(3, AUTO).set_scratch_size(0, PerTeam(64)), KOKKOS_LAMBDA(const team& member) {
        const auto own = fa::atomic_view(scratch(member.team_scratch(0), 1));
        single(PerTeam(member), [&] { own(0) = number(0, 0); });
        member.team_barrier();
        parallel_for(TeamThreadRange(member, 128), [&](int) { own[0] += number(1, 2); });
        member.team_barrier();
        single(PerTeam(member), [&] { shared(0) += own(0); });
      });
  EXPECT_EQ(download(total)[0], number(384, 768));
}

KERNEL_TEST(AtomicView, HasEveryCompoundAssignment) {
  const View<int*> cells = upload<int>({3, 3000, 1000, -1, 0, 0, 1, 1 << 20, 0, 0});
  const fa::atomic_view a(cells);
  parallel_for(
      5, KOKKOS_LAMBDA(int i) {
        a(0) *= 2;
        a(1) /= 2;
        a(2) %= 16 << i;
        a(3) &= ~(1 << i);
        a(4) |= 1 << i;
        a(5) ^= 3 << i;
        a(6) <<= i;
        a(7) >>= i;
        a(8).inc();
        a.access(9, 0, 0).dec();
      });
  EXPECT_EQ(download(cells), (std::vector<int>{96, 93, 8, -32, 31, 33, 1024, 1024, 5, -5}));
}

KERNEL_TEST(AtomicView, ElementsStandForTheirValues) {
  using number = complex<float>;
  const View<number*> cells = upload<number>({{1, 2}, {3, 4}, {}, {}, {}, {}, {}, {}});
  const fa::atomic_view a(cells);
  const fa::atomic_view<View<const number*>> constant = a;
  const fa::atomic_view counts(upload<int>({7, 2}));
  parallel_for(
      1, KOKKOS_LAMBDA(int) {
        const number z(0, 1);
        a(2) = a(0) * z;
        a(3) = z - a(1) / 2.0F;
        a(4) = a(5) = -a(0) + a(0) * constant(1);
        a(5) *= 2;
        ++a(5);
        if (a(0) != a(1) && a(0) == number(1, 2))
          a(6) = static_cast<float>(counts(0) % counts(1) << 2);
      });
  EXPECT_EQ(
      download(cells),
      (std::vector<number>{{1, 2}, {3, 4}, {-2, 1}, {-1.5, -1}, {-6, 8}, {-11, 16}, {4, 0}, {}}));
}

// As much of a Cabana slice as matters here.
struct slice {
  using value_type = double;
  using reference_type = double& __restrict;
  double* cells;

  KOKKOS_FUNCTION double& operator()(int particle, int axis) const {
    return cells[axis * 2 + particle];
  }
};

KERNEL_TEST(AtomicView, WrapsASlice) {
  const View<double*> cells("cells", 4);
  const fa::atomic_view forces(slice{cells.data()});
  parallel_for(100, KOKKOS_LAMBDA(int i) { forces(i % 2, 1) += i % 2 + 1; });
  EXPECT_EQ(download(cells), (std::vector<double>{0, 0, 50, 100}));
}

KERNEL_TEST(AtomicView, HasMirrorsAndSubviewsThatStayAtomic) {
  using counts = fa::atomic_view<View<int**>>;
  const counts a("counts", 2, 3);
  const counts::host_mirror_type mirror = create_mirror_view(a);
  mirror(1, 2) = 5;
  deep_copy(a, mirror);
  const auto column = subview(a, ALL, 2);
  parallel_for(100000, KOKKOS_LAMBDA(int i) { column(i % 2) += 1; });
  deep_copy(mirror, a);
  EXPECT_EQ(mirror(0, 2), 50000);
  EXPECT_EQ(mirror(1, 2), 50005);
}

TEST(AtomicView, IsMadeAsAViewIs) {
  fa::atomic_view<View<int*>> a;
  EXPECT_FALSE(a.is_allocated());
  a = fa::atomic_view<View<int*>>("counts", 3);
  EXPECT_TRUE(a.is_allocated());
  EXPECT_EQ(a.label(), "counts");
  EXPECT_EQ(a.use_count(), 1);
  EXPECT_TRUE(a == fa::atomic_view<View<int*>>(a.data(), 3));
  EXPECT_TRUE(a != fa::atomic_view<View<int*>>(a.data(), 2));
}

}  // namespace kokkos_test
