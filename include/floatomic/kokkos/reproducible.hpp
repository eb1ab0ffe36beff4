// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/exact_sum.hpp>
#include <floatomic/kokkos/detail/reproducible_array.hpp>
#include <floatomic/kokkos/parallel_scatter.hpp>
#include <floatomic/kokkos/reducers.hpp>

#include <stdexcept>
#include <string>

namespace floatomic {

/// A reducer into an exact_sum<T>, whose value() is the same in every order.
template <class T, class Space = Kokkos::HostSpace>
using ReproducibleSum = Sum<exact_sum<T>, Space>;

namespace detail {

// Lends every call the same accessor.
template <class Accessor>
struct one_accessor {
  Accessor accessor;

  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void lend(Use use) const {
    use(accessor);
  }
};

struct single_process {};

}  // namespace detail

/// A target for parallel_scatter whose sums have the same bits in every order, on every processor.
template <class DataType, class Space = Kokkos::DefaultExecutionSpace, class Policy = policy<>>
class ScatterReproducibleSum {
  using array = detail::reproducible_array<DataType, Policy>;

 public:
  using execution_space = typename detail::checked_space<Space>::execution_space;
  using accessor = detail::scatter_accessor<detail::add_op, array>;
  using value_type = typename accessor::value_type;
  using real_type = typename array::real;

  ScatterReproducibleSum() = default;

  /// Contributions are given twice, first to find each cell's scale.
  template <class View, class = detail::if_view<View>>
  explicit ScatterReproducibleSum(const View& view)
      : view_(view),
        count_(view_.cells().shape.size() * array::reals),
        words_(Kokkos::ViewAllocateWithoutInitializing("floatomic::reproducible"),
               static_cast<std::size_t>(count_ * cell::words + status_words)) {}

  /// Contributions are given once, and none may exceed the bound in magnitude. Its type is deduced
  /// so that `{}` cannot pass for a bound of 0.
  template <class View, class Number,
            class = std::enable_if_t<std::is_convertible_v<Number, real_type>>>
  ScatterReproducibleSum(const View& view, Number bound) : ScatterReproducibleSum(view) {
    bound_ = detail::to_word(static_cast<real_type>(bound));
    if (bound_ >= detail::float_format<real_type>::infinity) {
      throw std::invalid_argument(
          "floatomic: the bound of a reproducible sum must be finite and not negative");
    }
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
    const auto& target = view_.cells();
    auto* const status =
        reinterpret_cast<detail::reproducible_status*>(words_.data() + count_ * cell::words);
    const typename array::cells_type cells{words_.data(), count_, status, bound_};
    const auto shape = target.shape.packed(array::reals);

    Kokkos::deep_copy(space, words_, detail::word64{0});
    if constexpr (is_shared) {
      require_agreement(ranks, shape.extents, target.rank, sizeof(value_type), array::reals,
                        bound_);
    }
    if (!cells.is_bounded()) {
      launch(accessor({cells, shape, true}));
      if constexpr (is_shared)
        on_host(space, cell::head * count_, count_,
                [&](auto* heads) { share_scales(ranks, heads, count_); });
    }
    launch(accessor({cells, shape, false}));
    if constexpr (is_shared) {
      on_host(space, 0, count_ * cell::words + status_words,
              [&](auto* all) { share_sums(ranks, real_type{}, all, count_); });
    }

    using finish = detail::reproducible_finish<DataType, Policy>;
    const detail::long_range<execution_space> each_cell(space, 0, count_);
    Kokkos::parallel_for("floatomic::reproducible::check", each_cell, finish{cells, target, true});
    if constexpr (is_shared) {
      on_host(space, count_ * cell::words, 1, [&](auto* errors) { share_errors(ranks, errors); });
    }
    Kokkos::parallel_for("floatomic::reproducible::round", each_cell, finish{cells, target, false});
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
      detail::for_each_with(label, execution, functor, detail::one_accessor<accessor>{cells});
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

  detail::held_view<DataType, execution_space> view_;
  std::int64_t count_ = 0;
  Kokkos::View<detail::word64*, typename execution_space::memory_space> words_;
  detail::word_of<real_type> bound_ = detail::float_format<real_type>::infinity;
};

}  // namespace floatomic
