// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The add of a half in an atomic_view, beside NVIDIA's bare packed add.

#include "atomics/row.hpp"

#if defined(KOKKOS_ENABLE_CUDA) && defined(KOKKOS_HALF_T_IS_FLOAT) && !KOKKOS_HALF_T_IS_FLOAT
namespace bench {
namespace {

using half = Kokkos::Experimental::half_t;

// A half cannot count far, so the hot patterns get as few updates as a CAS loop does.
struct of_halves : contender {
  static constexpr bool takes_slot = true;

  template <bool Returns, class T>
  static FLOATOMIC_FUNCTION bool adds_by_cas() {
    return true;
  }
};

struct in_view : of_halves {
  static constexpr const char* name = "auto";

  // The cells start a word, and the View is long enough to hold the last one's neighbour.
  template <op Op, bool Returns>
  static FLOATOMIC_FUNCTION half update(half* cells, int slot, half x) {
    using view = Kokkos::View<half*, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    const floatomic::atomic_view<view> sums = view(cells, full_count);
    sums(slot) += x;
    return x;
  }
};

struct packed : of_halves {
  static constexpr const char* name = "packed";

  template <op Op, bool Returns>
  static FLOATOMIC_FUNCTION half update([[maybe_unused]] half* cells, [[maybe_unused]] int slot,
                                        half x) {
#if defined(__CUDA_ARCH__)
    const unsigned own = detail::to_word(x),
                   both = slot % 2 == 0 ? 0x80000000U | own : own << 16 | 0x8000U;
    asm volatile(
        "red.global.add.noftz.f16x2 [%0], %1;" ::"l"(__cvta_generic_to_global(cells + (slot & ~1))),
        "r"(both)
        : "memory");
#endif
    return x;
  }
};

}  // namespace

void add_half_view_row(const std::shared_ptr<arrays>& store) {
  add_row(store, "half in a View", op::add, false, sizeof(half),
          {&make_trial<in_view, op::add, false, half>, &make_trial<packed, op::add, false, half>});
}

}  // namespace bench
#else
void bench::add_half_view_row(const std::shared_ptr<arrays>& /*store*/) {}
#endif
