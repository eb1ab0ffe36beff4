// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/facts.hpp>
#include <floatomic/detail/scatter/launch/methods.hpp>
#include <floatomic/detail/scatter/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>

// Turns a way (methods.hpp) into a plan for one call, as a pure function of sizes and counts. An
// array that the way cannot serve gets atomics, which are direct if the kernel is compiled for a
// sender (senders/send.hpp).
namespace floatomic::detail {

class planner {
 public:
  planner(const kernel_facts& kernel, way wanted)
      : kernel_(kernel), gpu_(kernel.gpu), way_(facts_of(wanted)) {
    // The arrays whose options name a tile get theirs first, whatever the way.
    for (const bool is_named : {true, false}) {
      for (int i = 0; i < kernel.array_count; ++i) {
        if (names_tile(i) == is_named) serve(i);
      }
    }
    if (used_ == 0 && way_.sends == sender::direct && gpu_.has_kernel_for_each)
      plan_.blocks.kind = sender::direct;
    if (plan_.blocks.kind != sender::folded) lay_out_blocks();
  }

  const kernel_plan& plan() const { return plan_; }

  // Whether sizes alone say that tiles pay for all the arrays.
  bool is_certain() const {
    const auto count = kernel_.array_count;
    return std::count(plan_.is_whole, plan_.is_whole + count, true) == count &&
           used_ <= tuning::gpu::certain_scratch &&
           whole_cells_ * plan_.blocks.blocks <=
               tuning::gpu::drained_cells_for_a_point * kernel_.points;
  }

 private:
  const sent_array& array(int i) const { return kernel_.arrays[i]; }
  sending& how(int i) { return plan_.blocks.parts[i].how; }
  scatter_method asked(int i) const { return array(i).options.method; }
  bool names_tile(int i) const {
    return asked(i) == scatter_method::private_copies || asked(i) == scatter_method::private_pages;
  }

  void serve(int i) {
    if (names_tile(i) && give_tile(i)) {
      plan_.served += way_.sends == sender::tile ? 1 : 0;
      return;
    }
    if ((way_.copies > 0 || way_.sends == sender::tile) && asked(i) != scatter_method::automatic)
      return;
    const std::uint32_t copies = way_.copies;
    if (copies > 0 && !can_copy(i, copies)) return;
    if (way_.sends == sender::tile ? !give_tile(i) : way_.sends == sender::queue && !give_queue(i))
      return;
    how(i).kind = way_.sends;
    if (copies > 1)
      how(i).word = static_cast<std::uint32_t>(array(i).copy_bytes / array(i).cell_bytes);
    plan_.copies[i] = copies;
    plan_.copied_bytes += copies * array(i).copy_bytes;
    ++plan_.served;
  }

  bool can_copy(int i, std::uint32_t copies) const {
    const std::size_t bytes = copies * array(i).copy_bytes;
    // Where blocks can have tiles that last, those serve hot cells better than spread copies do.
    const bool helps = copies > 1 ? gpu_.most_threads == 0 || has_teams() : !array(i).is_row_major;
    return helps && array(i).may_wait && bytes > 0 && bytes <= array(i).options.memory_bound &&
           plan_.copied_bytes + bytes <= tuning::gpu::launch_memory;
  }

  // A row that two turns of the queue share costs two requests.
  bool give_queue(int i) {
    const std::size_t row = array(i).row < std::size(tuning::gpu::queue_slots) ? array(i).row : 0;
    const std::uint32_t slots =
        way_.merges ? tuning::gpu::merging_slots : tuning::gpu::queue_slots[row][way_.variant];
    const auto words = queue_words(slots, static_cast<std::uint32_t>(array(i).number_bytes));
    const std::size_t bytes = std::size_t{4} * words * static_cast<std::size_t>(queue_threads());
    if (slots == 0 || used_ + bytes > std::size_t{queue_format::farthest} * scratch_unit ||
        !take_scratch(i, sender::queue, bytes))
      return false;
    plan_.blocks.parts[i].queue_words = words;
    how(i).word =
        detail::to_word(queue_format::of(slots, plan_.blocks.parts[i].distance, way_.merges));
    return true;
  }

  bool give_tile(int i) {
    if (has_teams() && (is_lasting() || way_.run > 1)) return false;
    const std::size_t line_bytes = 4 * array(i).line_words;
    const auto& sizes = array(i).is_binned ? tuning::gpu::term_tile_lines : tuning::gpu::tile_lines;
    const std::size_t for_all =
        std::min(gpu_.block_scratch, sizes[is_lasting() ? 2 : way_.variant] *
                                         std::max(line_bytes, tuning::gpu::least_line_bytes));
    const std::size_t share =
        std::min(room(), for_all / static_cast<std::size_t>(kernel_.array_count));
    const auto take = [&](std::size_t lines, word64 multiplier, word64 lane_turn,
                          std::size_t spare = 0) {
      plan_.blocks.parts[i].tile = {0, static_cast<std::uint32_t>(lines),
                                    static_cast<std::uint32_t>(multiplier),
                                    static_cast<std::uint32_t>(lane_turn)};
      return lines > 0 &&
             take_scratch(i, sender::tile, sizeof(tile_header) + (lines + spare) * line_bytes);
    };
    // The array may begin anywhere in a line. One more lets each be a little over 1 / lines further
    // round than the last, which no two then share. An odd number puts its copies in different
    // banks.
    const std::size_t lines = ((array(i).span + 2 * cells_in_line - 2) / cells_in_line + 1) | 1U;
    if (asked(i) != scatter_method::private_pages &&
        (is_lasting() || lines * line_bytes <= share)) {
      constexpr word64 round = word64{1} << 32;
      std::size_t copies = tuning::gpu::most_lane_copies;
      while (copies > 1 && copies * array(i).span > tuning::gpu::cells_in_lane_copies) copies /= 2;
      while (copies > 0 && !take(copies * lines, round / (copies * lines) + 1, round / copies))
        copies /= 2;
      plan_.is_whole[i] = copies > 0;
      whole_cells_ += static_cast<std::int64_t>(copies * array(i).span);
    }
    if (plan_.is_whole[i] || asked(i) == scatter_method::private_copies) return plan_.is_whole[i];
    // Fibonacci hashing, under which lines that follow each other seldom collide.
    const std::size_t all = (share - std::min(share, 2 * sizeof(tile_header))) / line_bytes;
    const std::size_t spare = array(i).is_binned ? all / tuning::gpu::spare_share : 0;
    return take(all - spare, 0x9e3779b1U, 0, spare);
  }

  // The end of the scratch memory is rounded down.
  std::size_t room() const {
    return gpu_.block_scratch - std::min(gpu_.block_scratch, used_ + scratch_unit);
  }

  bool take_scratch(int i, sender kind, std::size_t bytes) {
    bytes = (bytes + scratch_unit - 1) / scratch_unit * scratch_unit;
    if (gpu_.most_threads < queue_threads() || !array(i).may_wait || bytes > room() ||
        (used_ > 0 && plan_.blocks.kind != kind))
      return false;
    const auto in_all_blocks = static_cast<std::size_t>(blocks_at_once(used_ + bytes)) * bytes;
    if (kind == sender::tile && in_all_blocks > array(i).options.memory_bound) return false;
    used_ += bytes;
    how(i).kind = plan_.blocks.kind = kind;
    how(i).word = plan_.blocks.parts[i].distance = static_cast<std::uint32_t>(used_);
    plan_.blocks.parts[i].bytes = static_cast<std::uint32_t>(bytes);
    return true;
  }

  // A tile that only the options ask for lasts too.
  bool is_lasting() const { return way_.run == 0 || way_.sends != sender::tile; }

  bool has_teams() const { return kernel_.team_threads > 0; }
  int queue_threads() const {
    return has_teams() ? kernel_.team_threads : tuning::gpu::queue_threads;
  }

  // Blocks that last are as few and as large as fill the GPU.
  int tile_threads(std::size_t bytes) const {
    if (has_teams()) return kernel_.team_threads;
    if (!is_lasting()) return std::min(tuning::gpu::tile_threads, gpu_.most_threads / 64 * 64);
    const int largest = tuning::gpu::largest_shared_block;
    const auto wanted = static_cast<std::size_t>((gpu_.processor_threads + largest - 1) / largest);
    const auto blocks =
        static_cast<int>(std::max<std::size_t>(1, std::min(wanted, gpu_.blocks_by_scratch(bytes))));
    return std::max(64, std::min(gpu_.processor_threads / blocks, gpu_.most_threads) / 64 * 64);
  }

  std::int64_t blocks_at_once(std::size_t bytes) const {
    const int threads = tile_threads(bytes);
    return std::min<std::int64_t>(gpu_.resident_blocks(threads, bytes),
                                  kernel_.points / threads + 1);
  }

  void lay_out_blocks() {
    block_plan& plan = plan_.blocks;
    plan.scratch_bytes = static_cast<std::uint32_t>(used_);
    plan.points = kernel_.points;
    plan.threads = plan.kind == sender::tile ? tile_threads(used_) : queue_threads();
    const auto enough_for = [&](std::int64_t each) { return (plan.points + each - 1) / each; };
    if (plan.kind == sender::tile && is_lasting()) {
      // They take turns, which shares out a range whose points differ in cost.
      plan.blocks = static_cast<int>(blocks_at_once(used_));
      plan.spacing = plan.threads;
      plan.step = plan.spacing * plan.blocks;
      plan.rounds = static_cast<int>(enough_for(plan.step));
    } else {
      plan.run = way_.run;
      plan.step = std::int64_t{plan.threads} * plan.run;
      // AMD's grids have 2^32 threads.
      if (!gpu_.has_kernel_for_each) plan.rounds = static_cast<int>(enough_for(plan.step << 22));
      plan.spacing = plan.step * plan.rounds;
      plan.blocks = static_cast<int>(enough_for(plan.spacing));
    }
  }

  const kernel_facts& kernel_;
  const gpu_facts& gpu_;
  const way_facts& way_;
  kernel_plan plan_;
  std::size_t used_ = 0;  // Of a block's scratch memory.
  std::int64_t whole_cells_ = 0;
};

}  // namespace floatomic::detail
