// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Reproducible sums inside one another's `accumulate`.

#include "kokkos/support.hpp"

namespace kokkos_test {

using Sums = fa::ScatterReproducibleSum<double*>;

void add_hundred_times(const Sums::accessor& out, double x) {
  Kokkos::parallel_for(100, KOKKOS_LAMBDA(int) { out(0) += x; });
}

Sums sums_into(const Kokkos::View<double*>& view, bool is_bounded) {
  return is_bounded ? Sums(view, 1000.0) : Sums(view);
}

TEST(NestedSums, CountEachContributionOnceWithAndWithoutBounds) {
  for (unsigned bounded = 0; bounded < 8; ++bounded) {
    const auto a = upload<double>({1}), b = upload<double>({2}), c = upload<double>({3});
    sums_into(a, (bounded & 1) != 0).accumulate(space(), [&](const Sums::accessor& outer) {
      add_hundred_times(outer, 8);
      sums_into(b, (bounded & 2) != 0).accumulate(space(), [&](const Sums::accessor& middle) {
        sums_into(c, (bounded & 4) != 0).accumulate(space(), [&](const Sums::accessor& inner) {
          add_hundred_times(outer, 1);
          add_hundred_times(middle, 2);
          add_hundred_times(inner, 4);
        });
      });
    });
    EXPECT_EQ(download(a)[0], 901) << bounded;
    EXPECT_EQ(download(b)[0], 202) << bounded;
    EXPECT_EQ(download(c)[0], 403) << bounded;
  }
}

TEST(NestedSums, TheOuterOneMayUseTheInnerResult) {
  const auto a = upload<double>({0}), b = upload<double>({5});
  Sums(a).accumulate(space(), [&](const Sums::accessor& outer) {
    Sums(b).accumulate(space(), [](const Sums::accessor& inner) { add_hundred_times(inner, 1); });
    add_hundred_times(outer, download(b)[0]);
  });
  EXPECT_EQ(download(a)[0], 10500);
  EXPECT_EQ(download(b)[0], 105);
}

TEST(NestedSums, ATargetMayBeUsedInsideItself) {
  const auto view = upload<double>({1});
  const Sums sums(view, 1.0);
  const auto add = [](const Sums::accessor& out) { add_hundred_times(out, 1); };
  const auto add_twice = [&](const Sums::accessor& out) {
    add(out);
    sums.accumulate(space(), add);
  };
  sums.accumulate(space(), add_twice);
  EXPECT_EQ(download(view)[0], 201);
}

KERNEL_TEST(ReproducibleKernel, AnElementMayOutliveItsAccessor) {
  const auto first = upload<double>({0}), second = upload<double>({0});
  Sums(first, 1.0).accumulate(space(), [&](const Sums::accessor& a) {
    Sums(second, 1.0).accumulate(space(), [&](const Sums::accessor& b) {
      Kokkos::parallel_for(
          1, KOKKOS_LAMBDA(int) {
            Sums::accessor passed = a;
            const auto element = passed(0);
            new (&passed) Sums::accessor(b);  // As the next call would use its place.
            element += 1;
          });
    });
  });
  EXPECT_EQ(download(first)[0], 1);
  EXPECT_EQ(download(second)[0], 0);
}

}  // namespace kokkos_test
