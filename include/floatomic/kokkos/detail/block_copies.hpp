// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/iteration.hpp>
#include <floatomic/kokkos/detail/private_copy.hpp>
#include <floatomic/kokkos/scatter_options.hpp>

#include <algorithm>

// A scatter on a GPU, into copies in each block's scratch memory. Nothing is allocated.
namespace floatomic::detail {

template <class Op, class DataType, class Policy, class Team, class Range, class Functor>
struct block_scatter {
  using accessor = shared_accessor<Op, DataType, Policy>;
  using T = typename accessor::value_type;
  using copy = private_copy<Op, T, Policy>;
  static constexpr std::size_t alignment = 16;

  Functor functor;
  Range range;
  std::int64_t points;
  cell_array<DataType> target;
  int cells;
  // The copies of a cell lie side by side, so that the lanes of a warp use different banks.
  int copies;

  KOKKOS_FUNCTION std::size_t bytes() const {
    return static_cast<std::size_t>(cells * copies) * sizeof(T);
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    T* const all = static_cast<T*>(team.team_shmem().get_shmem_aligned(bytes(), alignment));
    const int thread = team.team_rank(), threads = team.team_size();
    for (int i = thread; i < cells * copies; i += threads) all[i] = copy::neutral();
    team.team_barrier();

    const accessor own({{all + thread % copies, target.shape.packed(copies)}, sharing::block});
    const std::int64_t stride = std::int64_t{team.league_size()} * threads;
    for (std::int64_t i = std::int64_t{team.league_rank()} * threads + thread; i < points;
         i += stride) {
      range.call(functor, own, i);
    }
    team.team_barrier();

    for (int half = copies / 2; half > 0; half /= 2) {
      for (int i = thread; i < cells * half; i += threads) {
        T* const kept = all + i / half * copies + i % half;
        *kept = copy::merged(*kept, kept[half]);
      }
      team.team_barrier();
    }
    for (int cell = thread; cell < cells; cell += threads) {
      copy::flush(target.data + target.shape.offset_of_packed(cell), all[cell * copies],
                  sharing::everybody);
    }
  }
};

// Does nothing, and returns false, if the copies do not fit or would not pay.
template <class Op, class Policy, class Execution, class Functor, class DataType>
bool scatter_by_block(const std::string& label, const Execution& execution, const Functor& functor,
                      const cell_array<DataType>& target, scatter_options options) {
  using space_type = typename Execution::execution_space;
  using teams = Kokkos::TeamPolicy<space_type>;
  using kernel_type = block_scatter<Op, DataType, Policy, typename teams::member_type,
                                    numbered_type<Execution>, Functor>;
  // Larger blocks flush fewer copies, but on skewed input they fight over each one.
  constexpr int preferred_threads = 512;
  constexpr std::size_t preferred_bytes = 16 << 10;
  constexpr std::int64_t fewest_points = 4096;

  const space_type space = execution.space();
  const auto range = detail::numbered(execution);
  const std::int64_t points = range.size(), cells = target.shape.size();
  const bool must_pay = options.method == scatter_method::automatic;
  const std::size_t copy_bytes = static_cast<std::size_t>(cells) * sizeof(typename kernel_type::T);
  if (copy_bytes + kernel_type::alignment > static_cast<std::size_t>(teams::scratch_size_max(0)) ||
      (must_pay && points < fewest_points)) {
    return false;
  }

  kernel_type kernel{functor, range, points, target, static_cast<int>(cells), 1};
  const auto with_scratch = [&](teams policy) {
    return policy.set_scratch_size(
        0, Kokkos::PerTeam(static_cast<int>(kernel.bytes() + kernel.alignment)));
  };
  const int threads =
      std::min(preferred_threads,
               with_scratch(teams(space, 1, 1)).team_size_max(kernel, Kokkos::ParallelForTag()));
  // A min or max mostly reads, so one copy serves a block.
  while (!Op::selects && 2 * kernel.copies <= threads && 0 < kernel.bytes() &&
         2 * kernel.bytes() <= preferred_bytes) {
    kernel.copies *= 2;
  }
  const std::int64_t resident = std::max(1, space.concurrency() / threads);
  const std::int64_t blocks = std::min(resident, points / (2 * threads) + 1);
  // A block flushes every cell, though in order, which is quicker than updates at random. But its
  // min or max must first learn what the target knows already, which takes many updates a cell.
  const bool pays = Op::selects ? 256 * blocks * cells <= points : blocks * cells <= 2 * points;
  if (static_cast<std::size_t>(blocks) * kernel.bytes() > options.memory_bound ||
      (must_pay && !pays)) {
    return false;
  }
  Kokkos::parallel_for(label, with_scratch(teams(space, static_cast<int>(blocks), threads)),
                       kernel);
  return true;
}

}  // namespace floatomic::detail
