// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "harness/job.hpp"

#include <floatomic/atomic.hpp>

#include <type_traits>

// The part of a test that calls the library, on whichever processor runs it.
namespace harness {

// Every type and policy makes the calls that have paths of their own. The rest would take too long
// to compile for all of them.
template <class T, class Policy>
inline constexpr bool makes_every_call =
    std::is_integral_v<T> ||
    std::is_same_v<Policy, floatomic::policy<floatomic::backend::automatic>>;

template <class T, class Policy>
class performer {
  using S = floatomic::detail::settings_of<Policy>;

  template <class Op, bool Returns>
  static FLOATOMIC_FUNCTION constexpr bool builds() {
    using namespace floatomic::detail;
    return reported_method<Op, Returns, S, T>().uses != floatomic::technique::unavailable;
  }

  static FLOATOMIC_FUNCTION constexpr bool fits() {
    using namespace floatomic::detail;
    return S::in_thread || fits_one_word<active_primitives<S>, T>;
  }

  // Makes the call if it is the one asked for, and gives its bit.
  template <call Call, class F>
  static FLOATOMIC_FUNCTION std::uint64_t offer(call asked, F make_call) {
    if (asked == Call) make_call();
    return std::uint64_t{1} << static_cast<int>(Call);
  }

  static FLOATOMIC_FUNCTION std::uint64_t perform(call asked, T* cell, T& operand) {
    namespace fa = floatomic;
    const Policy policy;
    std::uint64_t offered = 0;
#define OFFER(CALL, OP, AS, ...)                                                                 \
  if constexpr (builds<fa::detail::AS##_op, false>()) {                                          \
    offered |= offer<call::CALL>(asked, [&] { fa::atomic_##OP(__VA_ARGS__); });                  \
  }                                                                                              \
  if constexpr (builds<fa::detail::AS##_op, true>()) {                                           \
    offered |=                                                                                   \
        offer<call::fetch_##OP>(asked, [&] { operand = fa::atomic_fetch_##OP(__VA_ARGS__); });   \
    offered |=                                                                                   \
        offer<call::OP##_fetch>(asked, [&] { operand = fa::atomic_##OP##_fetch(__VA_ARGS__); }); \
  }
    OFFER(add, add, add, cell, operand, policy)
    OFFER(sub, sub, sub, cell, operand, policy)
    OFFER(min, min, min, cell, operand, policy)
    OFFER(max, max, max, cell, operand, policy)
    if constexpr (makes_every_call<T, Policy> && fa::detail::is_number<T>) {
      OFFER(mul, mul, mul, cell, operand, policy)
      OFFER(div, div, div, cell, operand, policy)
      OFFER(inc, inc, add, cell, policy)
      OFFER(dec, dec, sub, cell, policy)
    }
    if constexpr (std::is_integral_v<T>) {
      OFFER(mod, mod, mod, cell, operand, policy)
      OFFER(nand, nand, nand, cell, operand, policy)
      OFFER(lshift, lshift, lshift, cell, operand, policy)
      OFFER(rshift, rshift, rshift, cell, operand, policy)
      OFFER(bit_and, and, and, cell, operand, policy)
      OFFER(bit_or, or, or, cell, operand, policy)
      OFFER(bit_xor, xor, xor, cell, operand, policy)
    }
#undef OFFER
    if constexpr (fits() || S::wants_per_member) {
      offered |= offer<call::load>(asked, [&] { operand = fa::atomic_load(cell, policy); });
      offered |= offer<call::store>(asked, [&] { fa::atomic_store(cell, operand, policy); });
      offered |= offer<call::exchange>(
          asked, [&] { operand = fa::atomic_exchange(cell, operand, policy); });
    }
    if constexpr (fits() && !S::wants_per_member) {
      offered |= offer<call::update>(asked, [&] {
        operand = fa::atomic_fetch_update(cell, [&](const T&) { return operand; }, policy);
      });
    }
    if constexpr (fits() && makes_every_call<T, Policy>) {
      offered |= offer<call::compare_exchange>(asked, [&] { operand = swap_in(cell, operand); });
    }
    return offered;
  }

  static FLOATOMIC_FUNCTION T swap_in(T* cell, const T& operand) {
    for (T guess = operand;;) {
      const T found = floatomic::atomic_compare_exchange(cell, guess, operand, Policy{});
      if (floatomic::detail::is_as_expected(found, guess)) return found;
      guess = found;
    }
  }

 public:
  // Performs the steps first, first + stride, ...
  static FLOATOMIC_FUNCTION void run(job& work, unsigned char* cells, int first, int stride) {
    for (int i = first; i < work.step_count; i += stride) {
      const step next = work.steps()[i];
      T* const cell = reinterpret_cast<T*>(cells) + next.cell;
      T* const slot = reinterpret_cast<T*>(work.values()) + i;
      const bool on_stack = work.where == memory::stack;
      T operand = *slot;
      alignas(32) T local = on_stack ? *cell : operand;
      const std::uint64_t offered = perform(next.what, on_stack ? &local : cell, operand);
      if (on_stack) *cell = local;
      *slot = operand;
      if (i == 0) work.offered = offered;
    }
  }
};

// One thread's share of a copy to or from scratch memory.
FLOATOMIC_FUNCTION void copy_share(unsigned char* to, const unsigned char* from, std::size_t size,
                                   int thread, int threads) {
  if (to == from) return;
  for (auto i = static_cast<std::size_t>(thread); i < size;
       i += static_cast<std::size_t>(threads)) {
    to[i] = from[i];
  }
}

// One thread's share of a job that blocks of threads run, on cells that may lie in their scratch.
template <class T, class Policy, class Barrier>
FLOATOMIC_FUNCTION void run_block(job& work, void* scratch, int thread, int threads, int block,
                                  int blocks, Barrier barrier) {
  unsigned char* const cells = work.cells_in(scratch);
  copy_share(cells, work.cells(), work.cell_bytes(), thread, threads);
  barrier();
  performer<T, Policy>::run(work, cells, block * threads + thread, blocks * threads);
  barrier();
  copy_share(work.cells(), cells, work.cell_bytes(), thread, threads);
}

}  // namespace harness
