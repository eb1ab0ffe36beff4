// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/iteration.hpp>
#include <floatomic/kokkos/detail/private_copy.hpp>
#include <floatomic/kokkos/scatter_options.hpp>

#include <algorithm>
#include <memory>
#include <mutex>

// A scatter on host threads, each into a copy of its own.
namespace floatomic::detail {

// Grows and is kept, as fresh pages cost more than the scatter. Freeing a View would fence
// globally.
class workspace {
 public:
  static constexpr std::size_t alignment = 128;  // A pair of cache lines.

  // Held by the scatter that is using the memory.
  std::mutex in_use;

  void* reserve(std::size_t bytes) {
    if (bytes > bytes_) {
      lines_.reset();
      bytes_ = 0;
      lines_.reset(new line[(bytes + alignment - 1) / alignment]);
      bytes_ = bytes;
    }
    return lines_.get();
  }

 private:
  struct alignas(alignment) line {
    unsigned char bytes[alignment];
  };
  std::unique_ptr<line[]> lines_;
  std::size_t bytes_ = 0;
};

template <class Op, class DataType, class Policy>
struct thread_copies {
  using accessor = shared_accessor<Op, DataType, Policy>;
  using T = typename accessor::value_type;
  using copy = private_copy<Op, T, Policy>;
  static constexpr std::int64_t piece_cells = 1024;

  cell_array<DataType> target;
  T* storage;
  std::int64_t spacing;
  int count;

  KOKKOS_FUNCTION accessor at(std::int64_t number) const {
    return accessor({{storage + number * spacing, target.shape.packed()}, sharing::nobody});
  }

  void fill(std::int64_t number) const {
    std::fill_n(storage + number * spacing, target.shape.size(), copy::neutral());
  }

  // Runs this copy's share of the range.
  template <class Range, class Functor>
  FLOATOMIC_FLATTEN void scatter(std::int64_t number, const Range& range,
                                 const Functor& functor) const {
    accessor own = at(number);  // If this is const, GCC keeps it in memory and tests its sharing.
    const std::int64_t share = (range.size() + count - 1) / count;
    const std::int64_t end = std::min(range.size(), (number + 1) * share);
    for (std::int64_t i = number * share; i < end; ++i) range.call(functor, own, i);
  }

  // A piece of the first copy stays in the cache while it gathers the others.
  void flush(std::int64_t piece) const {
    constexpr sharing with = settings_of<Policy>::in_system ? sharing::everybody : sharing::nobody;
    const std::int64_t begin = piece * piece_cells;
    const std::int64_t end = std::min(begin + piece_cells, target.shape.size());
    for (int number = 1; number < count; ++number) {
      const T* const other = storage + number * spacing;
      for (std::int64_t i = begin; i < end; ++i) storage[i] = copy::merged(storage[i], other[i]);
    }
    for (std::int64_t i = begin; i < end; ++i) {
      copy::flush(target.data + target.shape.offset_of_packed(i), storage[i], with);
    }
  }
};

template <class Copies, class Space>
struct copy_by_token {
  Copies copies;
  Kokkos::Experimental::UniqueToken<Space> tokens;

  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void lend(Use use) const {
    const auto token = tokens.acquire();
    use(copies.at(token));
    tokens.release(token);
  }
};

template <class Execution>
inline constexpr bool is_static_range = false;
template <class... Traits>
inline constexpr bool is_static_range<Kokkos::RangePolicy<Traits...>> =
    std::is_same_v<typename Kokkos::RangePolicy<Traits...>::schedule_type::type, Kokkos::Static>;

template <class Execution, class Functor, class Copies>
void scatter_into(const Copies& copies, const std::string& label, const Execution& execution,
                  const Functor& functor) {
  using space_type = typename Execution::execution_space;
  const long_range<space_type> each_copy(execution.space(), 0, copies.count);
  if constexpr (is_static_range<Execution>) {
    // With one share of the range to each copy, no call has to ask which thread it is on.
    const auto range = detail::numbered(execution);
    Kokkos::parallel_for(label, each_copy, [=](std::int64_t number) {
      copies.fill(number);
      copies.scatter(number, range, functor);
    });
  } else {
    Kokkos::parallel_for("floatomic::scatter::fill", each_copy,
                         [=](std::int64_t number) { copies.fill(number); });
    using source = copy_by_token<Copies, space_type>;
    detail::for_each_with(label, execution, functor, source{copies, {execution.space()}});
  }
}

// Does nothing, and returns false, if the copies do not fit or would not pay.
template <class Op, class Policy, class Execution, class Functor, class DataType>
bool scatter_by_thread(const std::string& label, const Execution& execution, const Functor& functor,
                       const cell_array<DataType>& target, scatter_options options,
                       workspace& memory) {
  using copies_type = thread_copies<Op, DataType, Policy>;
  using T = typename copies_type::T;
  using space_type = typename Execution::execution_space;
  const std::int64_t cells = target.shape.size();
  const int count = space_type(execution.space()).concurrency();
  const std::int64_t spacing = (cells + 63) / 64 * 64;  // Copies share no cache line.
  const std::size_t bytes = static_cast<std::size_t>(count * spacing) * sizeof(T);
  if (bytes > options.memory_bound) return false;
  if constexpr (compiles<numbered_type, Execution>) {
    // A call, with its few atomic adds, costs about as much as merging 64 cells. A min or max is
    // mostly a read, and its copies pay only if they are updated many times over.
    const std::int64_t fewest_calls = Op::selects ? count * cells * 8 : count * cells / 64;
    const bool pays = detail::numbered(execution).size() >= fewest_calls;
    if (!pays && options.method == scatter_method::automatic) return false;
  }

  const std::unique_lock<std::mutex> lock(memory.in_use, std::try_to_lock);
  workspace spare;
  const copies_type copies{target, static_cast<T*>((lock ? memory : spare).reserve(bytes)), spacing,
                           count};
  detail::scatter_into(copies, label, execution, functor);
  const std::int64_t pieces = (cells + copies.piece_cells - 1) / copies.piece_cells;
  Kokkos::parallel_for("floatomic::scatter::flush",
                       long_range<space_type>(execution.space(), 0, pieces),
                       [=](std::int64_t piece) { copies.flush(piece); });
  execution.space().fence();  // The caller may now free the copies.
  return true;
}

}  // namespace floatomic::detail
