// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <algorithm>
#include <cstdint>

namespace kokkos_test {

// Any Kokkos can hold this one, and it has no arithmetic of its own.
struct half {
  std::uint16_t bits;
};

// On the host, this stands in for a GPU's packed add.
struct with_packed_add : fa::detail::option<fa::detail::axis::backend> {};

}  // namespace kokkos_test

template <>
struct floatomic::detail::float_format<kokkos_test::half> : binary16 {};

#if defined(FLOATOMIC_PASS_HOST)
template <class Native>
struct floatomic::detail::primitives_of<kokkos_test::with_packed_add, Native> {
  struct type : Native {
    template <instruction I, class Number, class S, region Region, bool Returns>
    static constexpr bool has_native = std::is_same_v<Number, half_pair<10>>;

    template <class S, bool Returns>
    static half_pair<10> add(half_pair<10>* cell, half_pair<10> both) {
      using halves = pack<kokkos_test::half, 2>;
      const auto x = from_bytes<halves>(both);
      cas_loop<Native, S>(cell, [&](half_pair<10>& word) {
        auto sums = from_bytes<halves>(word);
        for (int i = 0; i < 2; ++i) add_op::apply<S>(sums.at[i], x.at[i]);
        word = from_bytes<half_pair<10>>(sums);
        return true;
      });
      return both;
    }
  };
};
#else
template <class Native>
struct floatomic::detail::primitives_of<kokkos_test::with_packed_add, Native> {
  using type = Native;
};
#endif

namespace kokkos_test {

using namespace Kokkos;

// A packed add changes the bits of this signalling NaN, and so shows where it has been.
constexpr std::uint16_t untouched = 0x7c01, negative_zero = 0x8000, subnormal = 1;

KOKKOS_INLINE_FUNCTION half half_of(int x) {
  return fa::detail::narrowed<half>(static_cast<float>(x));
}

using strided = View<half**, LayoutStride>;

// The cells in so many rows and columns, from a place of an array on.
struct window {
  int first;
  std::size_t rows, columns, row_stride, column_stride;

  strided in(const View<half*>& all) const {
    return strided(all.data() + first, LayoutStride(rows, row_stride, columns, column_stride));
  }
};

// An array holds zeros at the given places, and NaNs elsewhere. Adds 100 ones to each zero through
// a View of the window, and gives the array's bits.
std::vector<int> after_adds(window part, const std::vector<int>& places) {
  std::vector<half> start(18, half{untouched});
  for (const int place : places) start[static_cast<std::size_t>(place)] = {0};
  const View<half*> all = upload(start);
  const fa::atomic_view sums(part.in(all), fa::policy<with_packed_add>{});
  parallel_for(
      100, KOKKOS_LAMBDA(int) {
        for (std::size_t i = 0; i < sums.extent(0); ++i) {
          for (std::size_t j = 0; j < sums.extent(1); ++j) {
            if (!fa::detail::is_nan(half(sums(i, j)))) sums(i, j) += half_of(1);
          }
        }
      });
  std::vector<int> bits;
  for (const half x : download(all)) bits.push_back(x.bits);
  return bits;
}

// Expects the sums at `places`, other NaNs at `rewritten`, and the old bits elsewhere.
void expect_adds(window part, const std::vector<int>& places, const std::vector<int>& rewritten) {
  const std::vector<int> bits = after_adds(part, places);
  for (int place = 0; place < 18; ++place) {
    const half found{static_cast<std::uint16_t>(bits[static_cast<std::size_t>(place)])};
    if (std::count(places.begin(), places.end(), place) > 0) {
      EXPECT_EQ(found.bits, half_of(100).bits) << place;
    } else {
      EXPECT_TRUE(fa::detail::is_nan(found)) << place;
      const bool may_change = std::count(rewritten.begin(), rewritten.end(), place) > 0;
      // On the host they must, or the packed add has not been tested.
      if (on_host || !may_change) {
        EXPECT_EQ(found.bits != untouched, may_change) << place;
      }
    }
  }
}

TEST(PackedAdds, TouchOnlyCellsOfTheView) {
  expect_adds({1, 1, 6, 6, 1}, {1, 2, 5, 6}, {3, 4});         // Odd at both ends
  expect_adds({1, 2, 4, 6, 1}, {1, 3, 4, 7, 8, 10}, {2, 9});  // Rows with gaps between them
  expect_adds({0, 2, 2, 1, 6}, {0, 7}, {1, 6});               // The same as columns
  expect_adds({0, 2, 3, 6, 2}, {0, 2, 4, 6, 8, 10}, {});      // Every other cell
}

KERNEL_TEST(PackedAdds, KeepTheNeighboursValue) {
  const View<half*> cells = upload<half>({{negative_zero}, {0}, {0}, {subnormal}, {0}, {0}});
  const fa::atomic_view sums(cells, fa::policy<with_packed_add>{});
  parallel_for(
      1000, KOKKOS_LAMBDA(int) {
        sums(1) += half{subnormal};
        sums(2) -= half_of(1);
        ++sums(5);
      });
  EXPECT_TRUE(same_bits(
      download(cells),
      std::vector<half>{{negative_zero}, {1000}, half_of(-1000), {subnormal}, {0}, half_of(1000)}));
}

KERNEL_TEST(PackedAdds, ServeAScatterView) {
  using namespace Kokkos::Experimental;
  const View<half*> cells = upload<half>({{0}, {negative_zero}, {0}});
  const auto scatter =
      fa::create_scatter_view<ScatterSum, ScatterNonDuplicated, ScatterAtomic>(cells);
  parallel_for(1000, KOKKOS_LAMBDA(int i) { scatter.access()(i % 2 * 2) += half_of(1); });
  EXPECT_TRUE(
      same_bits(download(cells), std::vector<half>{half_of(500), {negative_zero}, half_of(500)}));
}

using half_sum = fa::ScatterSum<half*>;

// Each of the target's even cells gets so many ones, and then loses one.
void scatter_ones(const half_sum& target, int cells, int ones) {
  fa::parallel_scatter(
      cells * ones,
      KOKKOS_LAMBDA(int i, const half_sum::accessor& sums) {
        sums(i % cells * 2) += half_of(1);
        if (i < cells) sums(i * 2)--;
      },
      target);
}

TEST(HalfSums, GoOnPast2048AndRoundOnce) {
  const View<half*> all = upload<half>({half_of(1), {1}, {untouched}, {2}, half_of(0), {3}});
  const half_sum target(View<half*, LayoutStride>(all.data(), LayoutStride(3, 2)));
  scatter_ones(target, 2, 2050);
  // Rounded by itself, 2049 would be 2048, and that plus 1 would be 2048 again.
  EXPECT_TRUE(same_bits(
      download(all), std::vector<half>{half_of(2050), {1}, {untouched}, {2}, half_of(2048), {3}}));
  scatter_ones(target, 1, 10001);
  EXPECT_TRUE(same_bits(
      download(all), std::vector<half>{half_of(12050), {1}, {untouched}, {2}, half_of(2048), {3}}));
}

template <class Duplication>
void expect_scatter_view_to_pass_2048() {
  const View<half*> cells("cells", 64);
  const auto scatter =
      fa::create_scatter_view<Experimental::ScatterSum, Duplication, Experimental::ScatterAtomic>(
          cells);
  const auto copy = scatter;  // NOLINT(performance-unnecessary-copy-initialization)
  fa::parallel_for(
      64 * 10000,
      KOKKOS_LAMBDA(int i) { (i < 99 ? copy : scatter).access()(i % 64) += half_of(1); });
  fa::contribute(cells, scatter);
  EXPECT_TRUE(same_bits(download(cells), std::vector<half>(64, half_of(10000))));
}

TEST(HalfSums, GoOnPast2048InAScatterViewInOurLaunch) {
  expect_scatter_view_to_pass_2048<Experimental::ScatterDuplicated>();
  expect_scatter_view_to_pass_2048<Experimental::ScatterNonDuplicated>();
}

KERNEL_TEST(HalfSums, OfTwoLayoutsOverOneMemoryStayApart) {
  const View<half**, LayoutRight> rows("rows", 2, 2);
  const View<half**, LayoutLeft> columns(rows.data(), 2, 2);
  using Experimental::ScatterSum, Experimental::ScatterNonDuplicated, Experimental::ScatterAtomic;
  const auto a = fa::create_scatter_view<ScatterSum, ScatterNonDuplicated, ScatterAtomic>(rows);
  const auto b = fa::create_scatter_view<ScatterSum, ScatterNonDuplicated, ScatterAtomic>(columns);
  fa::parallel_for(
      1, KOKKOS_LAMBDA(int) {
        a.access()(0, 1) += half_of(1);
        b.access()(0, 1) += half_of(2);
      });
  EXPECT_TRUE(
      same_bits(download(rows), std::vector<half>{half_of(0), half_of(1), half_of(2), half_of(0)}));
}

TEST(HalfSums, UseFloatsUnlessTheOptionsForbidIt) {
  const auto sum_under = [](fa::scatter_options options, int ones) {
    const View<half*> cells("cells", 100);
    scatter_ones(half_sum(cells, options), 50, ones);
    return fa::detail::widened(download(cells)[98]);
  };
  using method = fa::scatter_method;
  EXPECT_EQ(sum_under({method::private_copies}, 10001), 10000);
  EXPECT_EQ(sum_under({method::private_pages}, 10001), 10000);
  EXPECT_EQ(sum_under({method::automatic, 400}, 10001), 10000);
  EXPECT_EQ(sum_under({method::automatic, 399}, 1001), 1000);
  EXPECT_EQ(sum_under({method::atomics}, 1001), 1000);
  // Lanes that fold add more than 1 at a time, and so get further.
  if (on_host) {
    EXPECT_LE(sum_under({method::automatic, 399}, 10001), 2048);
    EXPECT_LE(sum_under({method::atomics}, 10001), 2048);
  }
}

}  // namespace kokkos_test
