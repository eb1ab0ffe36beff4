// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The queue and the tile in bare CUDA or HIP, so that every compiler and architecture builds them.

#include "core/enrol.hpp"

#if defined(GPU_API)
#include <floatomic/detail/scatter/launch/planner.hpp>
#include <floatomic/detail/scatter/senders/block.hpp>
#include <floatomic/detail/scatter/senders/send.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace senders {

namespace detail = floatomic::detail;
using S = detail::settings<>;

constexpr int points = 5000, cells = 3000, row = 3;

struct block {
  __device__ int league_rank() const { return static_cast<int>(blockIdx.x); }
  __device__ void team_barrier() const { __syncthreads(); }
};

// Some points do nothing, so that lanes part.
__host__ __device__ inline int updates_of(std::int64_t point) { return point % 7 != 0 ? row : 0; }
__host__ __device__ inline std::int64_t cell_of(std::int64_t point, int c) {
  return point / 2 % 900 * row + c;
}

template <class Op, class T>
__global__ void scatter([[maybe_unused]] detail::block_plan plan) {
#if defined(FLOATOMIC_PASS_GPU)
  detail::run_block<S>(plan, plan.kind, block{}, [&](std::int64_t point) {
    const detail::block_plan::part& part = plan.parts[0];
    for (int c = 0; c < updates_of(point); ++c) {
      const auto x = static_cast<T>(point % 5 + c);
      if constexpr (std::is_void_v<Op>) {
        detail::send_term(part.how, detail::binned_cells<>::in(part.array), cell_of(point, c), x);
      } else {
        detail::send<Op, S>(part.how, static_cast<T*>(part.array.data) + cell_of(point, c), x);
      }
    }
  });
#endif
}

template <class Op, class T>
void run(detail::way taken, void* data, std::size_t line_words) {
  detail::kernel_facts kernel;
  kernel.gpu = {256, 32 << 10, 4, 256, 32 << 10, true};
  kernel.points = points;
  detail::sent_array& array = kernel.arrays[kernel.array_count++];
  array.span = std::is_void_v<Op> ? 3 * cells : cells;
  array.row = row;
  array.is_binned = std::is_void_v<Op>;
  array.number_bytes = std::is_void_v<Op> ? sizeof(detail::word_pair) : sizeof(T);
  array.line_words = line_words;
  detail::block_plan plan = detail::planner(kernel, taken).plan().blocks;
  plan.parts[0].array = {data, cells};
  scatter<Op, T><<<static_cast<unsigned>(plan.blocks), dim3(1, static_cast<unsigned>(plan.threads)),
                   plan.scratch_bytes>>>(plan);
}

template <class Op, class T>
std::vector<T> serial_result() {
  std::vector<T> expected(cells);
  for (int point = 0; point < points; ++point) {
    for (int c = 0; c < updates_of(point); ++c)
      Op::template apply<S>(expected.data()[cell_of(point, c)], static_cast<T>(point % 5 + c));
  }
  return expected;
}

template <class Op, class T>
void expect_to_deliver() {
  for (const detail::way taken : {detail::way::queue, detail::way::tile_2}) {
    const gpu::array<T> array{std::vector<T>(cells)};
    run<Op, T>(taken, array.data(), detail::line_words_for<Op, T>);
    EXPECT_EQ(array.read(), (serial_result<Op, T>())) << "in way " << static_cast<int>(taken);
  }
}

TEST(Senders, DeliverEachUpdateOnce) {
  if (!core::use_gpu) GTEST_SKIP() << "only a GPU has senders";
  expect_to_deliver<detail::add_op, double>();
  expect_to_deliver<detail::max_op, float>();

  for (const detail::way taken : {detail::way::direct, detail::way::queue, detail::way::tile_2}) {
    const gpu::array<detail::word_pair> pairs{std::vector<detail::word_pair>(6 * cells)};
    run<void, float>(taken, pairs.data(), detail::binned_line_words);
    std::vector<detail::word_pair> words = pairs.read();
    std::vector<float> sums;
    unsigned errors = 0;
    for (int cell = 0; cell < cells; ++cell)
      sums.push_back(detail::binned_cells<>{words[0].at, cells}.read(cell).added_to(0.F, errors));
    EXPECT_EQ(sums, (serial_result<detail::add_op, float>()))
        << "in way " << static_cast<int>(taken);
  }
}

}  // namespace senders
#endif
