// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/policy.hpp>

#include <type_traits>

namespace floatomic::detail {

// Only the library gives this option. It says that the cell is a half, and that the other half of
// its aligned word is one of the same format, which an add may rewrite.
struct neighbour_is_half : option<axis::neighbour> {};

// A policy with its defaults filled in. An earlier option overrides a later one.
template <class... Options>
struct settings {
  template <axis Axis, class Default>
  using choice = typename first_on_axis<Axis, Options..., Default>::type;

  template <class Option>
  static constexpr bool has =
      std::is_same_v<choice<static_cast<axis>(axis_of<Option>), void>, Option>;

  template <class... Overrides>
  using with = settings<Overrides..., Options...>;

  static constexpr bool in_thread = has<thread_scope>;
  static constexpr bool in_block = has<block_scope>;
  static constexpr bool in_system = has<system_scope>;
  static constexpr bool is_sequential = has<seq_cst>;
  static constexpr bool acquires = has<acquire> || has<acq_rel> || is_sequential;
  static constexpr bool releases = has<release> || has<acq_rel> || is_sequential;
  static constexpr bool adapts = !has<direct> && !acquires && !releases;
  static constexpr bool propagates_nan = has<propagate_nan>;
  static constexpr bool keeps_subnormals = has<keep_subnormals>;
  static constexpr bool wants_whole = has<whole>;
  static constexpr bool wants_per_member = has<per_member>;
  static constexpr bool is_coarse_grained = has<coarse_grained>;
};

template <class Policy>
struct policy_settings {
  static_assert(sizeof(Policy) == 0,
                "floatomic: the last argument must be a policy; write floatomic::policy<...>{}");
  using type = settings<>;
};
template <class... Options>
struct policy_settings<policy<Options...>> {
  static_assert(sizeof(policy<Options...>) > 0);  // Runs the policy's own checks.
  using type = settings<Options...>;
};

template <class Policy>
using settings_of = typename policy_settings<std::remove_cv_t<Policy>>::type;

// The order as the __atomic builtins spell it, for an access that reads, writes or does both.
template <class S, bool Reads = true, bool Writes = true>
inline constexpr int builtin_order =
    S::is_sequential                                ? __ATOMIC_SEQ_CST
    : Reads && S::acquires && Writes && S::releases ? __ATOMIC_ACQ_REL
    : Reads && S::acquires                          ? __ATOMIC_ACQUIRE
    : Writes && S::releases                         ? __ATOMIC_RELEASE
                                                    : __ATOMIC_RELAXED;

}  // namespace floatomic::detail
