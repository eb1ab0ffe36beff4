// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Reproducible sums inside one another's `accumulate`.

#include "kokkos/support.hpp"

namespace kokkos_test {

using NestedSums = fa::ScatterReproducibleSum<double*>;

void add_hundred_times(const NestedSums::accessor& out, double x) {
  Kokkos::parallel_for(100, KOKKOS_LAMBDA(int) { out(0) += x; });
}

NestedSums sums_into(const Kokkos::View<double*>& view, bool is_bounded) {
  return is_bounded ? NestedSums(view, 1000.0) : NestedSums(view);
}

TEST(NestedSums, CountEachContributionOnceWithAndWithoutBounds) {
  for (unsigned bounded = 0; bounded < 8; ++bounded) {
    const auto a = upload<double>({1}), b = upload<double>({2}), c = upload<double>({3});
    sums_into(a, (bounded & 1) != 0).accumulate(space(), [&](const NestedSums::accessor& outer) {
      add_hundred_times(outer, 8);
      sums_into(b, (bounded & 2) != 0).accumulate(space(), [&](const NestedSums::accessor& middle) {
        sums_into(c, (bounded & 4) != 0)
            .accumulate(space(), [&](const NestedSums::accessor& inner) {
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
  NestedSums(a).accumulate(space(), [&](const NestedSums::accessor& outer) {
    NestedSums(b).accumulate(
        space(), [](const NestedSums::accessor& inner) { add_hundred_times(inner, 1); });
    add_hundred_times(outer, download(b)[0]);
  });
  EXPECT_EQ(download(a)[0], 10500);
  EXPECT_EQ(download(b)[0], 105);
}

TEST(NestedSums, ATargetMayBeUsedInsideItself) {
  const auto view = upload<double>({1});
  const NestedSums sums(view, 1.0);
  const auto add = [](const NestedSums::accessor& out) { add_hundred_times(out, 1); };
  const auto add_twice = [&](const NestedSums::accessor& out) {
    add(out);
    sums.accumulate(space(), add);
  };
  sums.accumulate(space(), add_twice);
  EXPECT_EQ(download(view)[0], 201);
}

KERNEL_TEST(ReproducibleKernel, AnElementMayOutliveItsAccessor) {
  const auto first = upload<double>({0}), second = upload<double>({0});
  NestedSums(first, 1.0).accumulate(space(), [&](const NestedSums::accessor& a) {
    NestedSums(second, 1.0).accumulate(space(), [&](const NestedSums::accessor& b) {
      Kokkos::parallel_for(
          1, KOKKOS_LAMBDA(int) {
            NestedSums::accessor passed = a;
            const auto element = passed(0);
            new (&passed) NestedSums::accessor(b);  // As the next call would use its place.
            element += 1;
          });
    });
  });
  EXPECT_EQ(download(first)[0], 1);
  EXPECT_EQ(download(second)[0], 0);
}

}  // namespace kokkos_test
