// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/backends/cuda/nvidia.hpp>

#if defined(FLOATOMIC_PASS_NVIDIA) && __CUDA_ARCH__ >= 700
// An instruction must be a string literal, so macros choose its scope and order from the settings
// S. `head` ends in the opcode; `tail` goes on after the scope, and includes the operand lists.
// clang-format off
#define FLOATOMIC_PTX_SCOPED(head, ...)                                                 \
  if constexpr (S::in_block) { asm volatile(head ".cta" __VA_ARGS__ : "memory"); }      \
  else if constexpr (S::in_system) { asm volatile(head ".sys" __VA_ARGS__ : "memory"); } \
  else { asm volatile(head ".gpu" __VA_ARGS__ : "memory"); }

#define FLOATOMIC_PTX_EITHER(is_ordered, order, head, ...)                    \
  if constexpr (is_ordered) { FLOATOMIC_PTX_SCOPED(head order, __VA_ARGS__) } \
  else { FLOATOMIC_PTX_SCOPED(head ".relaxed", __VA_ARGS__) }

#define FLOATOMIC_PTX_READ(head, ...) \
  begin_sequential<S>();              \
  FLOATOMIC_PTX_EITHER(S::acquires, ".acquire", head, __VA_ARGS__)

#define FLOATOMIC_PTX_WRITE(head, ...) \
  begin_sequential<S>();               \
  FLOATOMIC_PTX_EITHER(S::releases, ".release", head, __VA_ARGS__)

#define FLOATOMIC_PTX_UPDATE(head, ...)                                                          \
  if constexpr (!S::releases) { FLOATOMIC_PTX_READ(head, __VA_ARGS__) }                          \
  else if constexpr (!S::acquires) { FLOATOMIC_PTX_SCOPED(head ".release", __VA_ARGS__) }        \
  else { begin_sequential<S>(); FLOATOMIC_PTX_SCOPED(head ".acq_rel", __VA_ARGS__) }

// Combines `value` into `cell`, and leaves the old value in `value` if Returns. `name` is the
// operation and its type. On a generic address the instruction waits for a reply, in case it needs
// scratch memory's loop.
#define FLOATOMIC_PTX_COMBINE_IN(space, address, name, r)                                    \
  if constexpr (uses_red<S, Returns>) {                                                      \
    FLOATOMIC_PTX_WRITE("red", space name " [%0], %1;" :: "l"(address), r(value))            \
  } else {                                                                                   \
    FLOATOMIC_PTX_UPDATE("atom", space name " %0, [%1], %0;" : "+" r(value) : "l"(address))  \
  }
#define FLOATOMIC_PTX_COMBINE(name, r)                                                       \
  if (is_global(cell)) { FLOATOMIC_PTX_COMBINE_IN(".global", global_address(cell), name, r) } \
  else { FLOATOMIC_PTX_COMBINE_IN("", cell, name, r) }
// For an integer; `name` lacks only the width.
#define FLOATOMIC_PTX_COMBINE_INTEGER(name)                                    \
  if constexpr (sizeof(value) == 4) { FLOATOMIC_PTX_COMBINE(name "32", "r") }  \
  else { FLOATOMIC_PTX_COMBINE(name "64", "l") }

// Calls `access(type, constraint)` for a word of up to 64 bits.
#define FLOATOMIC_PTX_BY_SIZE(access)                              \
  if constexpr (sizeof(Word) == 2) { access(".b16", "h") }         \
  else if constexpr (sizeof(Word) == 4) { access(".b32", "r") }    \
  else { access(".b64", "l") }
// clang-format on

namespace floatomic::detail {

class ptx_primitives : public nvidia_primitives {
  template <class S>
  static FLOATOMIC_DEVICE void begin_sequential() {
    if constexpr (S::is_sequential) {
      FLOATOMIC_PTX_SCOPED("fence.sc", ";" ::)
    }
  }

  // `red` needs no reply, but cannot acquire.
  template <class S, bool Returns>
  static constexpr bool uses_red = !Returns && !S::acquires;

 public:
  template <instruction I, class Number, class S, region Region, bool Returns>
  static constexpr bool has_native =
      nvidia_primitives::has_native<I, Number, S, Region, Returns> ||
      (I == instruction::add && Region == region::global &&
       (std::is_same_v<Number, half_pair<10>> ||
        (std::is_same_v<Number, half_pair<7>> && __CUDA_ARCH__ >= 900)));

  template <class S, class Word>
  static FLOATOMIC_DEVICE Word load(const Word* cell) {
    Word found;
#define FLOATOMIC_ACCESS(type, r) \
  FLOATOMIC_PTX_READ("ld", type " %0, [%1];" : "=" r(found) : "l"(cell))
    FLOATOMIC_PTX_BY_SIZE(FLOATOMIC_ACCESS)
#undef FLOATOMIC_ACCESS
    return found;
  }

  template <class S, class Word>
  static FLOATOMIC_DEVICE void store(Word* cell, Word value) {
#define FLOATOMIC_ACCESS(type, r) FLOATOMIC_PTX_WRITE("st", type " [%0], %1;" ::"l"(cell), r(value))
    FLOATOMIC_PTX_BY_SIZE(FLOATOMIC_ACCESS)
#undef FLOATOMIC_ACCESS
  }

  template <class S, class Word>
  static FLOATOMIC_DEVICE Word exchange(Word* cell, Word value) {
    Word found;
#define FLOATOMIC_ACCESS(type, r) \
  FLOATOMIC_PTX_UPDATE("atom", ".exch" type " %0, [%1], %2;" : "=" r(found) : "l"(cell), r(value))
    FLOATOMIC_PTX_BY_SIZE(FLOATOMIC_ACCESS)
#undef FLOATOMIC_ACCESS
    return found;
  }

  template <class S, class Word>
  static FLOATOMIC_DEVICE Word compare_exchange(Word* cell, Word expected, Word desired) {
    Word found;
#define FLOATOMIC_ACCESS(type, r)                                                           \
  FLOATOMIC_PTX_UPDATE("atom", ".cas" type " %0, [%1], %2, %3;" : "=" r(found) : "l"(cell), \
                       r(expected), r(desired))
    FLOATOMIC_PTX_BY_SIZE(FLOATOMIC_ACCESS)
#undef FLOATOMIC_ACCESS
    return found;
  }

  // 128 bits have no constraint letter, so they pass through registers declared on the spot.
  // clang-format off
  template <class S>
  static FLOATOMIC_DEVICE word128 load(const word128* cell) {
    word128 found;
    FLOATOMIC_PTX_READ("{ .reg .b128 a; ld", ".b128 a, [%2]; mov.b128 {%0, %1}, a; }"
                       : "=l"(found.low), "=l"(found.high) : "l"(cell))
    return found;
  }

  template <class S>
  static FLOATOMIC_DEVICE void store(word128* cell, word128 value) {
    FLOATOMIC_PTX_WRITE("{ .reg .b128 a; mov.b128 a, {%1, %2}; st", ".b128 [%0], a; }"
                        :: "l"(cell), "l"(value.low), "l"(value.high))
  }

  template <class S>
  static FLOATOMIC_DEVICE word128 exchange(word128* cell, word128 value) {
    FLOATOMIC_PTX_UPDATE("{ .reg .b128 a; mov.b128 a, {%0, %1}; atom",
                         ".exch.b128 a, [%2], a; mov.b128 {%0, %1}, a; }"
                         : "+l"(value.low), "+l"(value.high) : "l"(cell))
    return value;
  }

  template <class S>
  static FLOATOMIC_DEVICE word128 compare_exchange(word128* cell, word128 expected, word128 desired) {
    FLOATOMIC_PTX_UPDATE("{ .reg .b128 a, b; mov.b128 a, {%0, %1}; mov.b128 b, {%3, %4}; atom",
                         ".cas.b128 a, [%2], a, b; mov.b128 {%0, %1}, a; }"
                         : "+l"(expected.low), "+l"(expected.high)
                         : "l"(cell), "l"(desired.low), "l"(desired.high))
    return expected;
  }

  template <class S, bool Returns, class Number>
  static FLOATOMIC_DEVICE Number add(Number* cell, Number value) {
    if constexpr (std::is_same_v<Number, float>) { FLOATOMIC_PTX_COMBINE(".add.f32", "f") }
    else if constexpr (std::is_same_v<Number, double>) { FLOATOMIC_PTX_COMBINE(".add.f64", "d") }
    else { FLOATOMIC_PTX_COMBINE_INTEGER(".add.u") }
    return value;
  }

  template <class S, bool Returns, int FractionBits>
  static FLOATOMIC_DEVICE half_pair<FractionBits> add(half_pair<FractionBits>* cell, half_pair<FractionBits> both) {
    const auto address = global_address(cell);
    std::uint32_t value = both.bits;
    if constexpr (FractionBits == 10) { FLOATOMIC_PTX_COMBINE_IN(".global", address, ".add.noftz.f16x2", "r") }
    else { FLOATOMIC_PTX_COMBINE_IN(".global", address, ".add.noftz.bf16x2", "r") }
    return {value};
  }

  template <class S, bool Returns, int Count>
  static FLOATOMIC_DEVICE pack<float, Count> add(pack<float, Count>* cell, pack<float, Count> value) {
    const auto address = global_address(cell);
    auto& x = value.at;
    if constexpr (Count == 2 && uses_red<S, Returns>) {
      FLOATOMIC_PTX_WRITE("red", ".global.add.v2.f32 [%0], {%1, %2};"
                          :: "l"(address), "f"(x[0]), "f"(x[1]))
    } else if constexpr (Count == 2) {
      FLOATOMIC_PTX_UPDATE("atom", ".global.add.v2.f32 {%0, %1}, [%2], {%0, %1};"
                           : "+f"(x[0]), "+f"(x[1]) : "l"(address))
    } else if constexpr (uses_red<S, Returns>) {
      FLOATOMIC_PTX_WRITE("red", ".global.add.v4.f32 [%0], {%1, %2, %3, %4};"
                          :: "l"(address), "f"(x[0]), "f"(x[1]), "f"(x[2]), "f"(x[3]))
    } else {
      FLOATOMIC_PTX_UPDATE("atom", ".global.add.v4.f32 {%0, %1, %2, %3}, [%4], {%0, %1, %2, %3};"
                           : "+f"(x[0]), "+f"(x[1]), "+f"(x[2]), "+f"(x[3]) : "l"(address))
    }
    return value;
  }

  template <class S, instruction I, bool Returns, class Word>
  static FLOATOMIC_DEVICE Word fetch_bits(Word* cell, Word value) {
    if constexpr (I == instruction::bit_and) { FLOATOMIC_PTX_COMBINE_INTEGER(".and.b") }
    else if constexpr (I == instruction::bit_or) { FLOATOMIC_PTX_COMBINE_INTEGER(".or.b") }
    else { FLOATOMIC_PTX_COMBINE_INTEGER(".xor.b") }
    return value;
  }

  template <class S, bool IsMax, bool Returns = true, class Integer>
  static FLOATOMIC_DEVICE Integer fetch_extreme(Integer* cell, Integer value) {
    constexpr bool is_signed = std::is_signed_v<Integer>;
    if constexpr (Returns) { value = fetch_extreme<S, IsMax>(cell, value, true); }
    else if constexpr (IsMax && is_signed) { FLOATOMIC_PTX_COMBINE_INTEGER(".max.s") }
    else if constexpr (IsMax) { FLOATOMIC_PTX_COMBINE_INTEGER(".max.u") }
    else if constexpr (is_signed) { FLOATOMIC_PTX_COMBINE_INTEGER(".min.s") }
    else { FLOATOMIC_PTX_COMBINE_INTEGER(".min.u") }
    return value;
  }

  static constexpr bool predicates = true;

  // The result is undefined if the condition is false.
  template <class S, bool IsMax, class Integer>
  static FLOATOMIC_DEVICE Integer fetch_extreme(Integer* cell, Integer value, bool condition) {
    Integer old;
#define FLOATOMIC_EXTREME_BY(name, r)                                                     \
    FLOATOMIC_PTX_UPDATE("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p atom", name " %0, [%1], %2; }" \
                         : "=" r(old) : "l"(cell), r(value), "r"(unsigned{condition}))
#define FLOATOMIC_EXTREME(type, r)                                  \
    if constexpr (IsMax) { FLOATOMIC_EXTREME_BY(".max" type, r) }   \
    else { FLOATOMIC_EXTREME_BY(".min" type, r) }
    if constexpr (std::is_same_v<Integer, int>) { FLOATOMIC_EXTREME(".s32", "r") }
    else if constexpr (std::is_same_v<Integer, unsigned>) { FLOATOMIC_EXTREME(".u32", "r") }
    else if constexpr (std::is_signed_v<Integer>) { FLOATOMIC_EXTREME(".s64", "l") }
    else { FLOATOMIC_EXTREME(".u64", "l") }
#undef FLOATOMIC_EXTREME
#undef FLOATOMIC_EXTREME_BY
    return old;
  }
  // clang-format on
};

}  // namespace floatomic::detail

#undef FLOATOMIC_PTX_BY_SIZE
#undef FLOATOMIC_PTX_COMBINE_INTEGER
#undef FLOATOMIC_PTX_COMBINE
#undef FLOATOMIC_PTX_COMBINE_IN
#undef FLOATOMIC_PTX_UPDATE
#undef FLOATOMIC_PTX_WRITE
#undef FLOATOMIC_PTX_READ
#undef FLOATOMIC_PTX_EITHER
#undef FLOATOMIC_PTX_SCOPED
#endif
