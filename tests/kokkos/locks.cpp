// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The values that need a lock, which go to Kokkos' atomics, and others that generic code has.

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

namespace kokkos_test {

namespace ke = Kokkos::Experimental;
constexpr int locked_calls = on_host ? 200000 : 3000;

template <int Count>
struct own_sum {
  double at[Count];

  KOKKOS_FUNCTION own_sum operator+(own_sum other) const {
    for (int i = 0; i < Count; ++i) other.at[i] += at[i];
    return other;
  }
  KOKKOS_FUNCTION bool operator==(const own_sum& other) const { return at[0] == other.at[0]; }
};

// Its destructor makes it no longer trivially copyable.
struct vector_class {
  double x = 0, y = 0, z = 0;

  vector_class() = default;
  KOKKOS_FUNCTION vector_class(double a, double b, double c) : x(a), y(b), z(c) {}
  vector_class(const vector_class&) = default;
  vector_class& operator=(const vector_class&) = default;
  KOKKOS_FUNCTION ~vector_class() {}  // NOLINT(modernize-use-equals-default)
  KOKKOS_FUNCTION vector_class operator+(const vector_class& b) const {
    return {x + b.x, y + b.y, z + b.z};
  }
  KOKKOS_FUNCTION void operator+=(const vector_class& b) { *this = *this + b; }
};

}  // namespace kokkos_test

template <>
struct Kokkos::reduction_identity<kokkos_test::vector_class> {
  static KOKKOS_FUNCTION kokkos_test::vector_class sum() { return {}; }
};

namespace kokkos_test {

struct holder {
  double before;
  own_sum<2> misaligned;
};

KERNEL_TEST(Locks, ServeAMemberThatLiesAcrossTwoWords) {
  const Kokkos::View<holder*> holders("holders", 2);
  Kokkos::parallel_for(
      locked_calls, KOKKOS_LAMBDA(int i) { fa::atomic_add(&holders(i % 2).misaligned, {{1, 2}}); });
  for (const holder& one : download(holders)) {
    EXPECT_EQ(one.misaligned.at[0], locked_calls / 2);
    EXPECT_EQ(one.misaligned.at[1], locked_calls);
  }
}

// The subtraction goes member by member, and must take the lock all the same.
KERNEL_TEST(Locks, AreKokkosOwnAndServeEveryCall) {
  using wide = own_sum<3>;
  const Kokkos::View<wide*> cells("cells", 3);
  const fa::atomic_view atomics(cells);
  Kokkos::parallel_for(
      locked_calls, KOKKOS_LAMBDA(int) {
        fa::atomic_add(&cells(0), {{1, 2, 3}});
        fa::atomic_sub(&cells(0), {{1, 1, 1}});
        atomics(0) += {{0, 1, 0}};
#if KOKKOS_VERSION >= 40000
        Kokkos::atomic_add(&cells(0), wide{{1, 0, 0}});
#else
        fa::atomic_fetch_add(&cells(0), {{1, 0, 0}});
#endif
        fa::atomic_add(&cells(2), fa::atomic_exchange(&cells(1), {{1, 1, 1}}));
      });
  Kokkos::parallel_for(
      1, KOKKOS_LAMBDA(int) {
        if (fa::atomic_compare_exchange_strong(&cells(1), fa::atomic_load(&cells(1)), {{5, 6, 7}}))
          fa::atomic_compare_exchange(&cells(1), {{4, 6, 7}}, {});
      });
  EXPECT_TRUE(
      same_bits(download(cells), {{{locked_calls, 2 * locked_calls, 2 * locked_calls}},
                                  {{5, 6, 7}},
                                  {{locked_calls - 1, locked_calls - 1, locked_calls - 1}}}));
}

template <class T, class Op, class Duplication>
void update_by_scatter_view(const Kokkos::View<T*>& cells, T first, T others) {
  const auto scatter = fa::create_scatter_view<Op, Duplication, ke::ScatterAtomic>(cells);
  Kokkos::parallel_for(
      locked_calls, KOKKOS_LAMBDA(int i) { scatter.access()(0).update(i == 7 ? first : others); });
  fa::contribute(cells, scatter);
}

template <class Target, class T>
void update_by_target(const Kokkos::View<T*>& cells, T x) {
  fa::parallel_scatter(
      locked_calls, KOKKOS_LAMBDA(int, const typename Target::accessor& out) { out(0).update(x); },
      Target(cells));
}

TEST(Locks, ServeScattersOfAWideStruct) {
  using wide = own_sum<3>;
  const Kokkos::View<wide*> cells("cells", 1);
  const wide x{{1, 2, 3}};
  update_by_scatter_view<wide, ke::ScatterSum, ke::ScatterNonDuplicated>(cells, x, x);
  update_by_scatter_view<wide, ke::ScatterSum, ke::ScatterDuplicated>(cells, x, x);
  update_by_target<fa::ScatterSum<wide*>>(cells, x);
  EXPECT_TRUE(
      same_bits(download(cells), {{{3 * locked_calls, 6 * locked_calls, 9 * locked_calls}}}));
}

KERNEL_TEST(Locks, ServeAClassThatIsNotTriviallyCopyable) {
  const Kokkos::View<vector_class*> cells("cells", 1);
  const vector_class x(1, 2, 3);
  Kokkos::parallel_for(locked_calls, KOKKOS_LAMBDA(int) { fa::atomic_add(&cells(0), x); });
  update_by_scatter_view<vector_class, ke::ScatterSum, fa::detail::default_duplication<space>>(
      cells, x, x);
  update_by_target<fa::ScatterSum<vector_class*>>(cells, x);
  EXPECT_EQ(download(cells)[0].z, 9 * locked_calls);
}

enum class refinement : signed char { coarsen = -1, keep, refine };

KERNEL_TEST(Enums, HaveAMinAndAMax) {
  using enum_view = Kokkos::View<refinement*>;
  const std::vector<refinement> start = {refinement::coarsen, refinement::coarsen};
  const enum_view by_atomics = upload(start), in_place = upload(start), duplicated = upload(start),
                  by_target = upload(start);
  Kokkos::parallel_for(
      locked_calls,
      KOKKOS_LAMBDA(int i) { fa::atomic_max(&by_atomics(0), static_cast<refinement>(i % 3 - 1)); });
  update_by_scatter_view<refinement, ke::ScatterMax, ke::ScatterNonDuplicated>(
      in_place, refinement::refine, refinement::keep);
  update_by_scatter_view<refinement, ke::ScatterMax, ke::ScatterDuplicated>(
      duplicated, refinement::refine, refinement::keep);
  update_by_target<fa::ScatterMax<refinement*>>(by_target, refinement::refine);
  for (const enum_view& flags : {by_atomics, in_place, duplicated, by_target})
    EXPECT_EQ(download(flags), (std::vector{refinement::refine, refinement::coarsen}));
}

}  // namespace kokkos_test
