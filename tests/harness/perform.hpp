// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "harness/job.hpp"

#include <floatomic/atomic.hpp>

// The part of a test that calls the library, on whichever processor runs it.
namespace harness {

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
  static FLOATOMIC_FUNCTION std::uint32_t offer(call asked, F make_call) {
    if (asked == Call) make_call();
    return 1U << static_cast<int>(Call);
  }

  static FLOATOMIC_FUNCTION std::uint32_t perform(call asked, T* cell, T& operand) {
    namespace fa = floatomic;
    const Policy policy;
    std::uint32_t offered = 0;
#define OFFER_FORMS(OP)                                                                 \
  if constexpr (builds<fa::detail::OP##_op, false>()) {                                 \
    offered |= offer<call::OP>(asked, [&] { fa::atomic_##OP(cell, operand, policy); }); \
  }                                                                                     \
  if constexpr (builds<fa::detail::OP##_op, true>()) {                                  \
    offered |= offer<call::fetch_##OP>(                                                 \
        asked, [&] { operand = fa::atomic_fetch_##OP(cell, operand, policy); });        \
    offered |= offer<call::OP##_fetch>(                                                 \
        asked, [&] { operand = fa::atomic_##OP##_fetch(cell, operand, policy); });      \
  }
    OFFER_FORMS(add)
    OFFER_FORMS(sub)
    OFFER_FORMS(min)
    OFFER_FORMS(max)
#undef OFFER_FORMS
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
    return offered;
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
      const std::uint32_t offered = perform(next.what, on_stack ? &local : cell, operand);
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

}  // namespace harness
