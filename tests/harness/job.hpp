// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/platform.hpp>

#include <cstddef>
#include <cstdint>

// A job is a list of calls on a list of cells, as bytes. That lets one test body, compiled once,
// drive every type, policy, back end and processor.
namespace harness {

// clang-format off
enum class call : std::int32_t {
  add, sub, min, max, mul, div, inc, dec,
  mod, bit_and, bit_or, bit_xor, nand, lshift, rshift,
  fetch_add, fetch_sub, fetch_min, fetch_max, fetch_mul, fetch_div, fetch_inc, fetch_dec,
  fetch_mod, fetch_and, fetch_or, fetch_xor, fetch_nand, fetch_lshift, fetch_rshift,
  add_fetch, sub_fetch, min_fetch, max_fetch, mul_fetch, div_fetch, inc_fetch, dec_fetch,
  mod_fetch, and_fetch, or_fetch, xor_fetch, nand_fetch, lshift_fetch, rshift_fetch,
  load, store, exchange,
  compare_exchange,  // repeated with what it finds, until it has stored the operand
  update,  // atomic_fetch_update with a function that gives the operand
  skip     // leaves a hole among the active lanes
};
// clang-format on

// A step on the stack updates a local copy of its cell, and writes it back.
enum class memory : std::int32_t { global, scratch, stack, managed, pinned };

struct step {
  call what;
  std::int32_t cell;
};

// The head of a job's bytes. The cells come last, so an overrun leaves the allocation.
struct alignas(32) job {
  memory where;
  std::int32_t threads;  // At most; 1 runs the steps in order.
  std::int32_t step_count;
  std::uint64_t offered;  // Set by the run: a bit for each call that builds for the processor.
  std::size_t values_offset, cells_offset, size;
  bool one_block;

  FLOATOMIC_FUNCTION unsigned char* at(std::size_t offset) {
    return reinterpret_cast<unsigned char*>(this) + offset;
  }
  FLOATOMIC_FUNCTION step* steps() { return reinterpret_cast<step*>(at(sizeof(job))); }
  // Each step's operand, which its returned value replaces.
  FLOATOMIC_FUNCTION unsigned char* values() { return at(values_offset); }
  FLOATOMIC_FUNCTION unsigned char* cells() { return at(cells_offset); }
  FLOATOMIC_FUNCTION std::size_t cell_bytes() const { return size - cells_offset; }

  // Scratch memory mirrors the cells at the same offset from a 32-byte boundary.
  FLOATOMIC_FUNCTION std::size_t scratch_bytes() const {
    return where == memory::scratch ? cell_bytes() + 64 : 0;
  }
  FLOATOMIC_FUNCTION unsigned char* cells_in(void* scratch) {
    if (where != memory::scratch) return cells();
    const std::size_t gap = 32 - reinterpret_cast<std::uintptr_t>(scratch) % 32;
    return static_cast<unsigned char*>(scratch) + gap + cells_offset % 32;
  }
};

}  // namespace harness
