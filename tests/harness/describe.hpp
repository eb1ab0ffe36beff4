// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "harness/subject.hpp"

#include <floatomic/atomic.hpp>

#include <string>
#include <type_traits>

namespace harness {

constexpr format binary16{2, 10}, bfloat16{2, 7}, binary32{4, 23}, binary64{8, 52};

// What the test author says a type is, so that the library's own view is not trusted.
struct type_facts {
  const char* name;
  format number;
  int members = 1;
  meaning means = meaning::memberwise;
  int index_bytes = 0;
};

template <class Integer>
constexpr type_facts integer_facts(const char* name) {
  return {
      name, {}, 1, std::is_signed_v<Integer> ? meaning::signed_integer : meaning::unsigned_integer};
}

template <class Option, class... Options>
constexpr bool lists = (std::is_same_v<Option, Options> || ...);

template <class T, class... Options>
subject describe(const type_facts& type, const std::string& variant) {
  namespace fa = floatomic;
  subject s{};
  s.name = std::string(type.name) + "_" + variant;
  s.means = type.means;
  s.number = type.number;
  s.members = type.members;
  s.index_bytes = type.index_bytes;
  s.size = sizeof(T);
  s.alignment = alignof(T);
  s.policy = {lists<fa::propagate_nan, Options...>, lists<fa::keep_subnormals, Options...>,
              lists<fa::whole, Options...>,         lists<fa::per_member, Options...>,
              lists<fa::block_scope, Options...>,   lists<fa::thread_scope, Options...>};
  s.memories = {memory::global};
#if defined(HAS_FAST_MATH) || defined(__FAST_MATH__)
  s.has_fast_math = true;
#endif
  return s;
}

}  // namespace harness
