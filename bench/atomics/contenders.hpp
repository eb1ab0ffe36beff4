// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "atomics/workload.hpp"

#if defined(__NVCC__)
#include <cuda/atomic>
#endif

#include <type_traits>

// The distribution's Kokkos 3 is serial, and its atomics are plain code.
#if defined(FLOATOMIC_HAS_KOKKOS) && KOKKOS_VERSION >= 40000
#define KOKKOS_IS_PEER
#endif

// The ways to perform one update. `adds_by_cas` decides how many contended adds a GPU is given.
namespace bench {

struct contender {
  static constexpr bool is_checked = true;
  static constexpr bool takes_slot = false;  // Whether `update` takes the array and an index.

  template <bool Returns, class T>
  static FLOATOMIC_FUNCTION bool adds_by_cas() {
    return false;
  }
};

template <class Backend>
struct ours : contender {
  static constexpr const char* name = std::is_same_v<Backend, floatomic::backend::cas> ? "our cas"
                                      : std::is_same_v<Backend, floatomic::backend::cuda>
                                          ? "our cuda"
                                          : "auto";
  using policy = floatomic::policy<Backend>;

  template <bool Returns, class T>
  static FLOATOMIC_FUNCTION bool adds_by_cas() {
    using floatomic::operation;
    return floatomic::method_of<T>(Returns ? operation::fetch_add : operation::add, policy{})
               .uses == floatomic::technique::cas_loop;
  }

  template <op Op, bool Returns, class T>
  static FLOATOMIC_FUNCTION T update(T* cell, T x) {
    if constexpr (Returns && Op == op::add) x = floatomic::atomic_fetch_add(cell, x, policy{});
    if constexpr (Returns && Op == op::min) x = floatomic::atomic_fetch_min(cell, x, policy{});
    if constexpr (Returns && Op == op::max) x = floatomic::atomic_fetch_max(cell, x, policy{});
    if constexpr (!Returns && Op == op::add) floatomic::atomic_add(cell, x, policy{});
    if constexpr (!Returns && Op == op::min) floatomic::atomic_min(cell, x, policy{});
    if constexpr (!Returns && Op == op::max) floatomic::atomic_max(cell, x, policy{});
    return x;
  }
};

// Peers need operators, so they see a struct through a twin with the ones a user would write.
template <class Member, int Count>
struct alignas(Count == 3 ? sizeof(Member) : Count * sizeof(Member)) summable {
  Member at[Count];

  friend FLOATOMIC_FUNCTION summable operator+(summable a, const summable& b) {
    for (int m = 0; m < Count; ++m) a.at[m] += b.at[m];
    return a;
  }
};

template <class Value>
struct alignas(2 * sizeof(Value)) comparable {
  Value value;
  int index;

  friend FLOATOMIC_FUNCTION bool operator<(const comparable& a, const comparable& b) {
    return a.value < b.value || (a.value == b.value && a.index < b.index);
  }
  friend FLOATOMIC_FUNCTION bool operator>(const comparable& a, const comparable& b) {
    return b < a;
  }
};

template <class T>
FLOATOMIC_FUNCTION auto* twin(T* x) {
  if constexpr (detail::is_indexed<T>) {
    return reinterpret_cast<comparable<decltype(x->value)>*>(x);
  } else if constexpr (detail::has_members<T> && !detail::is_complex<T>) {
    return reinterpret_cast<summable<detail::member_of<T>, detail::member_count<T>>*>(x);
  } else {
    return x;
  }
}

// Peer::on_twin does the work.
template <class Peer>
struct peer : contender {
  template <bool Returns, class T>
  static FLOATOMIC_FUNCTION bool adds_by_cas() {
    return !detail::is_float_or_double<T>;
  }

  template <op Op, bool Returns, class T>
  static FLOATOMIC_FUNCTION T update(T* cell, T x) {
    using twin_type = std::remove_pointer_t<decltype(twin(cell))>;
    return detail::from_bytes<T>(
        Peer::template on_twin<Op, Returns>(twin(cell), detail::from_bytes<twin_type>(x)));
  }
};

#if defined(KOKKOS_IS_PEER)
struct kokkos : peer<kokkos> {
  static constexpr const char* name = "Kokkos";

  template <op Op, bool Returns, class T>
  static FLOATOMIC_FUNCTION T on_twin(T* cell, T x) {
    if constexpr (Returns && Op == op::add) x = Kokkos::atomic_fetch_add(cell, x);
    if constexpr (Returns && Op == op::min) x = Kokkos::atomic_fetch_min(cell, x);
    if constexpr (Returns && Op == op::max) x = Kokkos::atomic_fetch_max(cell, x);
    if constexpr (!Returns && Op == op::add) Kokkos::atomic_add(cell, x);
    if constexpr (!Returns && Op == op::min) Kokkos::atomic_min(cell, x);
    if constexpr (!Returns && Op == op::max) Kokkos::atomic_max(cell, x);
    return x;
  }
};
#endif

#if defined(__NVCC__)
struct atomic_ref : peer<atomic_ref> {
  static constexpr const char* name = "atomic_ref";

  template <op Op, bool Returns, class T>
  static FLOATOMIC_FUNCTION T on_twin(T* cell, T x) {
    const ::cuda::atomic_ref<T, ::cuda::thread_scope_device> ref(*cell);
    constexpr auto relaxed = ::cuda::memory_order_relaxed;
    if constexpr (Op == op::add) x = ref.fetch_add(x, relaxed);
    if constexpr (Op == op::min) x = ref.fetch_min(x, relaxed);
    if constexpr (Op == op::max) x = ref.fetch_max(x, relaxed);
    return x;
  }
};
#endif

// The loop that forums pass around.
struct plain_cas : peer<plain_cas> {
  static constexpr const char* name = "plain-CAS";

  template <bool Returns, class T>
  static FLOATOMIC_FUNCTION bool adds_by_cas() {
    return true;
  }

  template <op Op, bool Returns, class T>
  static FLOATOMIC_FUNCTION T on_twin(T* cell, T x) {
    using word = detail::word_of<T>;
    word expected, found = *reinterpret_cast<volatile word*>(cell);
    do {
      expected = found;
      const T old = detail::from_bytes<T>(found);
      T next = x;
      if constexpr (Op == op::add) {
        next = old + x;
      } else if (!(Op == op::min ? x < old : x > old)) {
        break;
      }
      found =
          bare::compare_exchange(reinterpret_cast<word*>(cell), expected, detail::to_word(next));
    } while (found != expected);
    return detail::from_bytes<T>(found);
  }
};

// One scalar add for each member, as applications write it. That is the same work as our void add.
// Kokkos' add of the whole struct does more, in a CAS loop, and is a peer of our fetch_add.
struct split_by_hand : contender {
#if defined(KOKKOS_IS_PEER)
  static constexpr const char* name = "Kokkos";
#else
  static constexpr const char* name = "our direct";
#endif

  template <op Op, bool Returns, class T>
  static FLOATOMIC_FUNCTION T update(T* cell, T x) {
    const auto parts = detail::from_bytes<detail::members_of<T>>(x);
    for (int m = 0; m < detail::member_count<T>; ++m) {
      auto* const member = reinterpret_cast<detail::member_of<T>*>(cell) + m;
#if defined(KOKKOS_IS_PEER)
      Kokkos::atomic_add(member, parts.at[m]);
#else
      floatomic::atomic_add(member, parts.at[m], floatomic::policy<floatomic::direct>{});
#endif
    }
    return x;
  }
};

// The limits. They move the same bytes, and do not give the right answer.
template <bool IsAtomic>
struct limit : contender {
  static constexpr const char* name = IsAtomic ? "limit: integer atomic" : "limit: plain store";
  static constexpr bool is_checked = false;

  template <op Op, bool Returns, class T>
  static FLOATOMIC_FUNCTION T update(T* cell, T x) {
    if constexpr (IsAtomic) {
      auto* const word = reinterpret_cast<detail::word_of<T>*>(cell);
      return detail::from_bytes<T>(Op == op::add ? bare::add(word, detail::to_word(x))
                                                 : bare::max(word, detail::to_word(x)));
    } else {
      *cell = x;
      return x;
    }
  }
};

}  // namespace bench
