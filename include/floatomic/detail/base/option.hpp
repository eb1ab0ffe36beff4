// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <type_traits>

namespace floatomic::detail {

enum class axis {
  nan,
  scope,
  order,
  contention,
  atomicity,
  subnormals,
  memory,
  backend,
  neighbour
};

// The base of every policy option.
template <axis Axis>
struct option {};

template <axis Axis>
constexpr int axis_number(const option<Axis>* /*option*/) {
  return static_cast<int>(Axis);
}
constexpr int axis_number(...) { return -1; }

template <class Option>
inline constexpr int axis_of = axis_number(static_cast<std::add_pointer_t<Option>>(nullptr));

template <class Option, class... Others>
inline constexpr bool conflicts = ((axis_of<Option> >= 0 && axis_of<Option> == axis_of<Others> &&
                                    !std::is_same_v<Option, Others>) ||
                                   ...);

// The first of the options that lies on the axis, or void.
template <axis Axis, class... Options>
struct first_on_axis {
  using type = void;
};
template <axis Axis, class First, class... Rest>
struct first_on_axis<Axis, First, Rest...> {
  using type = std::conditional_t<axis_of<First> == static_cast<int>(Axis), First,
                                  typename first_on_axis<Axis, Rest...>::type>;
};

}  // namespace floatomic::detail
