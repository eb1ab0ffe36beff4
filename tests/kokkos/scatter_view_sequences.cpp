// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Makes the same random calls on floatomic's ScatterView and on Kokkos', and compares the Views
// after each. The values are such that no order of combining them rounds.

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <random>
#include <string>
#include <type_traits>

#if KOKKOS_VERSION >= 40000
namespace kokkos_test {

namespace ke = Kokkos::Experimental;

enum class call {
  scatter,
  scatter_atomically,
  contribute,
  contribute_on_instance,
  contribute_elsewhere,
  gather_in_subview,
  reset,
  reset_except,
  reset_except_elsewhere,
  replace_by_copy,
  scatter_by_kept_copy,
  gather_in_kept_subview,
  resize_to_same,
  realloc_to_same,
  // The last four make new Views.
  make_from_view,
  make_from_label,
  resize,
  realloc
};

struct step {
  call what;
  unsigned seed;
  std::array<std::size_t, 4> extents;
};

KOKKOS_INLINE_FUNCTION unsigned mixed(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  return (x ^ x >> 15) * 0x846ca68bU >> 4;
}

// Updates a band of the first dimension, so that some pages get nothing.
template <class Scatter, class Op, int Rank>
struct random_updates {
  using T = typename Scatter::original_value_type;
  Scatter scatter;
  unsigned extents[4], seed;
  bool is_atomic;

  KOKKOS_FUNCTION void operator()(unsigned i) const {
    if (is_atomic) return update(scatter.template access<ke::ScatterAtomic>(), mixed(i + seed));
    update(scatter.access(), mixed(i + seed));
  }

  template <class Access>
  KOKKOS_FUNCTION void update(const Access& out, unsigned random) const {
    const unsigned i = (seed + random % (1 + extents[0] / 3)) % extents[0];
    const unsigned j = mixed(random), k = mixed(j), l = mixed(k), x = mixed(l);
    if constexpr (Rank == 1) combine(out[i], x);
    if constexpr (Rank == 2) combine(out(i, j % extents[1]), x);
    if constexpr (Rank == 4) combine(out(i, j % extents[1], k % extents[2], l % extents[3]), x);
  }

  template <class Element>
  static KOKKOS_FUNCTION void combine(Element&& cell, unsigned x) {
    const auto small = static_cast<T>(static_cast<int>(x / 8 % 19) - 9);
    if constexpr (std::is_same_v<Op, ke::ScatterSum>) {
      if (x % 5 == 0) cell += small;
      if (x % 5 == 1) cell -= small;
      if (x % 5 == 2) ++cell;
      if (x % 5 == 3) cell--;
      if (x % 5 == 4) cell.update(small);
    } else if constexpr (!std::is_same_v<Op, ke::ScatterProd>) {
      cell.update(small * static_cast<T>(x % 1000));
    } else if constexpr (std::is_integral_v<T>) {
      cell *= 2 * small + 1;
    } else {
      if (x % 64 == 0) cell *= 2;
      if (x % 64 == 1) cell /= 2;
      if (x % 64 > 1) cell *= -1;
    }
  }
};

struct subject {
  virtual ~subject() = default;
  virtual void take(const step& next) = 0;
  virtual std::vector<double> cells() const = 0;  // Of both Views.
};

template <template <class...> class ScatterView, class Space, class DataType, class Layout,
          class Op, class Duplication>
class subject_for : public subject {
  static constexpr bool is_duplicated = std::is_same_v<Duplication, ke::ScatterDuplicated>;
  using scatter_type = ScatterView<DataType, Layout, Space, Op, Duplication>;
  using view_type = Kokkos::View<DataType, Layout, Space>;
  using T = typename view_type::value_type;
  static constexpr bool is_kokkos =
      std::is_same_v<scatter_type, ke::ScatterView<DataType, Layout, Space, Op, Duplication>>;

 public:
  void take(const step& next) override {
    if (next.what >= call::make_from_view)
      return remake(next, std::make_index_sequence<view_type::rank_dynamic>{});
    switch (next.what) {
      case call::contribute: return contribute(view_, scatter_);
      case call::contribute_on_instance: return scatter_.contribute_into(Space(), view_);
      case call::contribute_elsewhere: return contribute_elsewhere();
      case call::gather_in_subview: return gather_in(scatter_.subview());
      case call::reset: return scatter_.reset();
      case call::reset_except: return scatter_.reset_except(view_);
      case call::reset_except_elsewhere: return scatter_.reset_except(Space(), other_);
      case call::replace_by_copy: return replace_by_copy();
      case call::gather_in_kept_subview: return gather_in(kept_subview_);
      case call::resize_to_same:
      case call::realloc_to_same:
        return keep_size(next, std::make_index_sequence<view_type::rank_dynamic>{});
      default: return scatter(next);
    }
  }

  std::vector<double> cells() const override {
    std::vector<double> all;
    for (const view_type& view : {view_, other_}) {
      for (const T x : download(flat(view))) {
        // Kokkos starts a float min or max from the largest number, and floatomic from infinity.
        const bool is_start = is_kokkos && std::is_floating_point_v<T> &&
                              std::abs(static_cast<double>(x)) == std::numeric_limits<T>::max();
        all.push_back(static_cast<double>(x) * (is_start ? inf : 1));
      }
    }
    return all;
  }

 private:
  static Kokkos::View<T*, Space> flat(const view_type& view) {
    return Kokkos::View<T*, Space>(view.data(), view.span());
  }

  static void write(const view_type& view, std::vector<T> values) {
    Kokkos::deep_copy(flat(view), Kokkos::View<T*, Kokkos::HostSpace>(values.data(), view.span()));
  }

  template <std::size_t... D>
  void remake(const step& next, std::index_sequence<D...> /*dynamic*/) {
    for (view_type* view : {&view_, &other_}) {
      *view = view_type("view", next.extents[D]...);
      std::vector<T> values(view->span());
      for (unsigned i = 0; i < values.size(); ++i)
        values[i] = static_cast<T>(1 + (i + next.seed) % 7);
      write(*view, values);
    }
    if (next.what == call::make_from_view) scatter_ = scatter_type(view_);
    if (next.what == call::make_from_label) scatter_ = scatter_type("label", next.extents[D]...);
    if (next.what == call::resize) Kokkos::resize(scatter_, next.extents[D]...);
    if (next.what == call::realloc) Kokkos::realloc(scatter_, next.extents[D]...);
    if (next.what != call::make_from_view) forget_zeros();
    if constexpr (!is_duplicated) view_ = scatter_.subview();
    EXPECT_TRUE(scatter_.is_allocated());
    kept_copy_ = scatter_;
    // Half of the sequences leave a duplicated one's array unwritten for as long as they can.
    kept_subview_ = next.seed % 2 == 0 ? view_type(scatter_.subview()) : view_type();
  }

  template <std::size_t... D>
  void keep_size(const step& next, std::index_sequence<D...> /*dynamic*/) {
    if (next.what == call::resize_to_same) {
      Kokkos::resize(scatter_, view_.extent(D)...);
    } else {
      Kokkos::realloc(scatter_, view_.extent(D)...);
      forget_zeros();
    }
    // Kokkos' LayoutLeft duplicates move even so, and are only the measure of what ours must give.
    if constexpr (is_kokkos) {
      kept_copy_ = scatter_;
      if (kept_subview_.is_allocated()) kept_subview_ = scatter_.subview();
    }
  }

  // Kokkos gives new cells zeros, which only a sum can start from.
  void forget_zeros() {
    if (!std::is_same_v<Op, ke::ScatterSum>) scatter_.reset();
  }

  void scatter(const step& next) {
    random_updates<scatter_type, Op, view_type::rank> kernel{
        next.what == call::scatter_by_kept_copy ? kept_copy_ : scatter_,
        {},
        next.seed,
        next.what == call::scatter_atomically};
    for (unsigned d = 0; d < 4; ++d) kernel.extents[d] = static_cast<unsigned>(view_.extent(d));
    Kokkos::parallel_for(Kokkos::RangePolicy<Space, unsigned>(0, next.seed % 3000), kernel);
  }

  // Without duplicates Kokkos does nothing here, which floatomic does not copy.
  void contribute_elsewhere() {
    if constexpr (is_kokkos && !is_duplicated) {
      std::vector<T> into = download(flat(other_));
      const std::vector<T> from = download(flat(view_));
      for (std::size_t i = 0; i < into.size(); ++i) {
        if constexpr (std::is_same_v<Op, ke::ScatterSum>) into[i] += from[i];
        if constexpr (std::is_same_v<Op, ke::ScatterProd>) into[i] *= from[i];
        if constexpr (std::is_same_v<Op, ke::ScatterMax>) into[i] = std::max(into[i], from[i]);
      }
      write(other_, into);
    } else {
      contribute(other_, scatter_);
    }
  }

  // Together these leave the total as it was, whichever part the subview held.
  void gather_in(view_type own) {
    if (!own.is_allocated()) return;
    contribute(own, scatter_);
    scatter_.reset_except(own);
  }

  void replace_by_copy() {
    const scatter_type copy = scatter_;
    scatter_ = scatter_type();
    EXPECT_FALSE(scatter_.is_allocated());
    scatter_ = copy;
  }

  view_type view_, other_, kept_subview_;
  scatter_type scatter_, kept_copy_;
};

void compare(subject& ours, subject& theirs) {
  std::mt19937 random(2026);
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  for (int sequence = 0; sequence < 24; ++sequence) {
    // The last copies are large enough to be sparse.
    const unsigned longest = sequence == 23 ? 200000 : sequence % 2 == 0 ? 3000 : 8;
    const unsigned widest = sequence == 23 ? 1 : 5;
    std::string calls = "sequence " + std::to_string(sequence) + ", calls";
    for (int i = 0; i < 20; ++i) {
      const unsigned number = i == 0 ? 14 + below(2) : below(3) == 0 ? below(2) : below(18);
      const step next{static_cast<call>(number),
                      below(1U << 30),
                      {longest - below(longest / 2), 1 + below(widest) + 4 / widest,
                       1 + below(widest), 1 + below(widest)}};
      ours.take(next), theirs.take(next);
      calls += " " + std::to_string(number);
      const std::vector<double> actual = ours.cells(), expected = theirs.cells();
      ASSERT_EQ(actual.size(), expected.size()) << calls;
      const auto [wrong, right] = std::mismatch(actual.begin(), actual.end(), expected.begin());
      ASSERT_TRUE(wrong == actual.end()) << calls << ": cell " << wrong - actual.begin() << " is "
                                         << *wrong << " instead of " << *right;
    }
  }
}

template <class DataType, class Layout, class Op, class Duplication>
void compare_with_kokkos() {
  constexpr bool is_duplicated = std::is_same_v<Duplication, ke::ScatterDuplicated>;
  // Kokkos has no duplicates on a GPU.
  using their_space = std::conditional_t<is_duplicated, Kokkos::DefaultHostExecutionSpace, space>;
  subject_for<fa::ScatterView, space, DataType, Layout, Op, Duplication> ours;
  subject_for<ke::ScatterView, their_space, DataType, Layout, Op, Duplication> theirs;
  compare(ours, theirs);
}

using left = Kokkos::LayoutLeft;
using right = Kokkos::LayoutRight;
using duplicated = ke::ScatterDuplicated;
using in_place = ke::ScatterNonDuplicated;

TEST(ScatterViewSequences, DuplicatedSumOfRows) {
  compare_with_kokkos<double* [3], right, ke::ScatterSum, duplicated>();
}
TEST(ScatterViewSequences, DuplicatedSumOfIntegersByColumn) {
  compare_with_kokkos<int**, left, ke::ScatterSum, duplicated>();
}
TEST(ScatterViewSequences, DuplicatedProductOfIntegers) {
  compare_with_kokkos<unsigned*, right, ke::ScatterProd, duplicated>();
}
TEST(ScatterViewSequences, DuplicatedMinOfRankFour) {
  compare_with_kokkos<double****, right, ke::ScatterMin, duplicated>();
}
TEST(ScatterViewSequences, SumOfRowsInPlace) {
  compare_with_kokkos<double* [3], right, ke::ScatterSum, in_place>();
}
TEST(ScatterViewSequences, ProductInPlace) {
  compare_with_kokkos<double*, right, ke::ScatterProd, in_place>();
}
TEST(ScatterViewSequences, MaxOfIntegersInPlace) {
  compare_with_kokkos<int**, left, ke::ScatterMax, in_place>();
}

}  // namespace kokkos_test
#else
TEST(ScatterViewSequences, AgreeWithKokkos) {
  GTEST_SKIP() << "needs Kokkos 4: the ScatterView of Kokkos 3.4 aborts or hangs on these calls";
}
#endif
