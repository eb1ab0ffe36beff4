// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/reproducible_cell.hpp>
#include <floatomic/exact_sum.hpp>
#include <floatomic/kokkos/parallel_scatter.hpp>
#include <floatomic/kokkos/reducers.hpp>

#include <memory>
#include <stdexcept>
#include <string>

namespace floatomic {

/// A reducer into an exact_sum<T>, whose value() is the same in every order.
template <class T, class Space = Kokkos::HostSpace>
using ReproducibleSum = Sum<exact_sum<T>, Space>;

namespace detail {

template <class DataType, class Policy>
struct reproducible_accessor {
  using value_type = typename cell_array<DataType>::value_type;
  using real = typename reals_of<value_type>::real;
  static constexpr int reals = reals_of<value_type>::count;
  using cells_type = reproducible_cells<real, settings_of<Policy>>;

  struct element {
    const reproducible_accessor& owner;
    std::int64_t first;

    KOKKOS_FUNCTION void update(const value_type& x) const { add<false>(x); }
    KOKKOS_FUNCTION void operator+=(const value_type& x) const { add<false>(x); }
    KOKKOS_FUNCTION void operator-=(const value_type& x) const { add<true>(x); }

    template <bool Negates>
    KOKKOS_FUNCTION void add(const value_type& x) const {
      const auto parts = detail::reals_in(x);
      for (int m = 0; m < reals; ++m) {
        if (owner.measures) {
          owner.cells.measure(first + m, parts.at[m]);
        } else {
          owner.cells.add(first + m, Negates ? detail::negated(parts.at[m]) : parts.at[m]);
        }
      }
    }
  };

  cells_type cells;
  detail::shape<cell_array<DataType>::rank> shape;
  bool measures;

  template <class... Indices>
  KOKKOS_FUNCTION element operator()(Indices... indices) const {
    return {*this, shape.offset(indices...)};
  }

  KOKKOS_FUNCTION const reproducible_accessor& access() const { return *this; }

  KOKKOS_FUNCTION std::size_t extent(unsigned dimension) const {
    return static_cast<std::size_t>(shape.extents[dimension]);
  }

  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void lend(Use use) const {
    use(*this);
  }
};

// Adds each cell to the target. A dry run only looks for overflow.
template <class DataType, class Policy>
struct reproducible_finish {
  using accessor = reproducible_accessor<DataType, Policy>;
  using cells_type = typename accessor::cells_type;

  cells_type cells;
  cell_array<DataType> target;
  bool is_dry_run;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    using cell = typename cells_type::cell;
    if (!is_dry_run && cells.status->errors != 0) return;
    auto* const real = reinterpret_cast<typename accessor::real*>(
                           target.data + target.shape.offset_of_packed(index / accessor::reals)) +
                       index % accessor::reals;
    const auto stored = cells.read(index);
    unsigned errors = 0;
    const auto sum = cell::added_to(*real, stored, cells.scale_of(index), errors);
    if (cell::is_nearly_full(stored.at[cell::head]) ||
        cells.status->truncated > cell::most_truncated) {
      errors |= too_many;
    }
    if (!is_dry_run) {
      *real = sum;
    } else if (errors != 0) {
      cells.report(errors);
    }
  }
};

struct single_process {};

}  // namespace detail

/// A target for parallel_scatter whose sums have the same bits in every order, on every processor.
template <class DataType, class Space = Kokkos::DefaultExecutionSpace, class Policy = policy<>>
class ScatterReproducibleSum {
 public:
  using execution_space = typename Space::execution_space;
  using accessor = detail::reproducible_accessor<DataType, Policy>;
  using value_type = typename accessor::value_type;
  using real_type = typename accessor::real;

  /// Contributions are given twice, first to find each cell's scale.
  template <class View, class = std::enable_if_t<Kokkos::is_view<View>::value>>
  explicit ScatterReproducibleSum(const View& view)
      : target_(detail::cell_array<DataType>::template of<Space>(view)),
        view_(std::make_shared<View>(view)),
        count_(target_.shape.size() * accessor::reals),
        words_(Kokkos::ViewAllocateWithoutInitializing("floatomic::reproducible"),
               static_cast<std::size_t>(count_ * cell::words + status_words)) {}

  /// Contributions are given once, and none may exceed the bound in magnitude.
  template <class View>
  ScatterReproducibleSum(const View& view, real_type bound) : ScatterReproducibleSum(view) {
    if (detail::to_word(bound) >= bound_) {
      throw std::invalid_argument(
          "floatomic: the bound of a reproducible sum must be finite and not negative");
    }
    bound_ = detail::to_word(bound);
  }

  /// Calls `launch(accessor)` once or twice to run your own kernels on `space`, then adds the sums
  /// to the View. Waits for `space`. On an error it throws std::overflow_error, and the View is as
  /// it was. `ranks` is a floatomic::mpi::ranks, to sum over a communicator.
  template <class Launch, class Ranks = detail::single_process>
  void accumulate(const execution_space& space, const Launch& launch,
                  [[maybe_unused]] const Ranks& ranks = {}) const {
    static_assert(std::is_class_v<Ranks>,
                  "floatomic: wrap the communicator in floatomic::mpi::ranks");
    constexpr bool is_shared =
        std::is_class_v<Ranks> && !std::is_same_v<Ranks, detail::single_process>;
    auto* const status =
        reinterpret_cast<detail::reproducible_status*>(words_.data() + count_ * cell::words);
    const typename accessor::cells_type cells{words_.data(), count_, status, bound_};
    const auto shape = target_.shape.packed(accessor::reals);

    Kokkos::deep_copy(space, words_, detail::word64{0});
    if constexpr (is_shared) require_agreement(ranks, count_, bound_);
    if (!cells.is_bounded()) {
      launch(accessor{cells, shape, true});
      if constexpr (is_shared)
        on_host(space, cell::head * count_, count_,
                [&](auto* heads) { share_scales(ranks, heads, count_); });
    }
    launch(accessor{cells, shape, false});
    if constexpr (is_shared) {
      on_host(space, 0, count_ * cell::words + status_words,
              [&](auto* all) { share_sums(ranks, real_type{}, all, count_); });
    }

    using finish = detail::reproducible_finish<DataType, Policy>;
    const detail::long_range<execution_space> each_cell(space, 0, count_);
    Kokkos::parallel_for("floatomic::reproducible::check", each_cell, finish{cells, target_, true});
    if constexpr (is_shared) {
      on_host(space, count_ * cell::words, 1, [&](auto* errors) { share_errors(ranks, errors); });
    }
    Kokkos::parallel_for("floatomic::reproducible::round", each_cell,
                         finish{cells, target_, false});
    detail::word64 errors = 0;
    Kokkos::deep_copy(space, host_words(&errors, 1), part(count_ * cell::words, 1));
    space.fence();
    if (errors != 0)
      throw std::overflow_error(detail::sum_error_text(static_cast<unsigned>(errors)));
  }

  template <class Execution, class Functor>
  friend scatter_method run_scatter(const ScatterReproducibleSum& target, const std::string& label,
                                    const Execution& execution, const Functor& functor) {
    target.accumulate(execution.space(), [&](const accessor& cells) {
      detail::for_each_with(label, execution, functor, cells);
    });
    return scatter_method::atomics;
  }

 private:
  using cell = detail::reproducible_cell<real_type>;
  using host_words =
      Kokkos::View<detail::word64*, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  static constexpr std::int64_t status_words =
      sizeof(detail::reproducible_status) / sizeof(detail::word64);

  auto part(std::int64_t first, std::int64_t size) const {
    return Kokkos::subview(words_, std::make_pair(first, first + size));
  }

  // Lets `change` edit some of the words in host memory.
  template <class Change>
  void on_host(const execution_space& space, std::int64_t first, std::int64_t size,
               Change change) const {
    const auto words = part(first, size);
    const auto mirror = Kokkos::create_mirror_view(words);
    Kokkos::deep_copy(space, mirror, words);
    space.fence();
    change(mirror.data());
    Kokkos::deep_copy(space, words, mirror);
    space.fence();
  }

  detail::cell_array<DataType> target_;
  std::shared_ptr<const void> view_;  // Keeps the target alive.
  std::int64_t count_;
  Kokkos::View<detail::word64*, typename execution_space::memory_space> words_;
  detail::word_of<real_type> bound_ = detail::float_format<real_type>::infinity;
};

}  // namespace floatomic
