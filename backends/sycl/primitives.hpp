// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/backends/sycl/sub_group.hpp>
#include <floatomic/detail/base/primitives.hpp>

#if defined(FLOATOMIC_PASS_SYCL)
#include <sycl/sycl.hpp>

namespace floatomic::detail {

class sycl_primitives : public basic_primitives {
  using space = sycl::access::address_space;

  template <class S, bool Reads = true, bool Writes = true>
  static constexpr sycl::memory_order order = [] {
    switch (builtin_order<S, Reads, Writes>) {
      case __ATOMIC_SEQ_CST: return sycl::memory_order::seq_cst;
      case __ATOMIC_ACQ_REL: return sycl::memory_order::acq_rel;
      case __ATOMIC_ACQUIRE: return sycl::memory_order::acquire;
      case __ATOMIC_RELEASE: return sycl::memory_order::release;
      default: return sycl::memory_order::relaxed;
    }
  }();

  template <class S>
  static constexpr sycl::memory_scope scope = S::in_block    ? sycl::memory_scope::work_group
                                              : S::in_system ? sycl::memory_scope::system
                                                             : sycl::memory_scope::device;

  // A generic address serves global and local memory alike.
  template <class S, class Number>
  static FLOATOMIC_FUNCTION auto atomic(const Number* cell) {
    return sycl::atomic_ref<Number, sycl::memory_order::relaxed, scope<S>, space::generic_space>(
        *const_cast<Number*>(cell));
  }

  // A CPU device has one memory, and finds every address in every space.
  template <space Space>
  static FLOATOMIC_FUNCTION bool lies_in(const void* address) {
    auto* const byte = static_cast<char*>(const_cast<void*>(address));
    return sycl::address_space_cast<Space, sycl::access::decorated::no>(byte).get() != nullptr;
  }

 public:
  static constexpr std::size_t narrowest_word = 4;

  template <class Word>
  static constexpr bool swaps = sizeof(Word) == 4 || sizeof(Word) == 8;

  template <instruction I, class Number, class S, region Region, bool Returns>
  static constexpr bool has_native =
      is_full_integer<Number> || (I == instruction::add && std::is_floating_point_v<Number>);

  using lanes = sub_group_lanes;

  static FLOATOMIC_FUNCTION bool is_global(const void* address) {
    return lies_in<space::global_space>(address);
  }

  static FLOATOMIC_FUNCTION bool is_on_stack(const void* address) {
    return lies_in<space::private_space>(address) && !is_global(address);
  }

  template <class S, class Word>
  static FLOATOMIC_FUNCTION Word load(const Word* cell) {
    return atomic<S>(cell).load(order<S, true, false>);
  }

  template <class S, class Word>
  static FLOATOMIC_FUNCTION void store(Word* cell, Word value) {
    atomic<S>(cell).store(value, order<S, false, true>);
  }

  template <class S, class Word>
  static FLOATOMIC_FUNCTION Word exchange(Word* cell, Word value) {
    return atomic<S>(cell).exchange(value, order<S>);
  }

  template <class S, class Word>
  static FLOATOMIC_FUNCTION Word compare_exchange(Word* cell, Word expected, Word desired) {
    atomic<S>(cell).compare_exchange_strong(expected, desired, order<S>, order<S, true, false>);
    return expected;
  }

  template <class S, bool Returns, class Number>
  static FLOATOMIC_FUNCTION Number add(Number* cell, Number value) {
    return atomic<S>(cell).fetch_add(value, order<S>);
  }

  template <class S, instruction I, bool Returns, class Word>
  static FLOATOMIC_FUNCTION Word fetch_bits(Word* cell, Word value) {
    return I == instruction::bit_and  ? atomic<S>(cell).fetch_and(value, order<S>)
           : I == instruction::bit_or ? atomic<S>(cell).fetch_or(value, order<S>)
                                      : atomic<S>(cell).fetch_xor(value, order<S>);
  }

  template <class S, bool IsMax, bool Returns = true, class Integer>
  static FLOATOMIC_FUNCTION Integer fetch_extreme(Integer* cell, Integer value) {
    return IsMax ? atomic<S>(cell).fetch_max(value, order<S>)
                 : atomic<S>(cell).fetch_min(value, order<S>);
  }

  static FLOATOMIC_FUNCTION void stop(const char* message) {
    __assert_fail(message, __FILE__, __LINE__, "floatomic");
  }
};

}  // namespace floatomic::detail
#endif
