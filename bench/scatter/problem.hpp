// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "support/device.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

// A kernel with its inputs, its target and the right answer. A kernel is an aggregate of `count`
// and its inputs, with a `data_type` and an `operator()(int, const Out&)` for any accessor Out.
// Its last template parameter is the memory space of its inputs, so that the host can run it too.
// A team kernel also has a `policy()`, and an `operator()` for a member of that.
namespace bench {

using space = Kokkos::DefaultExecutionSpace;
using device_memory = space::memory_space;
using host_memory = Kokkos::HostSpace;
using default_layout = space::array_layout;
using teams = Kokkos::TeamPolicy<space>;

// In the layout that suits the device, wherever it lies.
template <class DataType, class Memory = host_memory>
using input = Kokkos::View<DataType, default_layout, Memory>;

template <class DataType, class... Extents>
input<DataType> uninitialised(Extents... extents) {
  return input<DataType>(Kokkos::ViewAllocateWithoutInitializing("input"),
                         static_cast<std::size_t>(extents)...);
}

template <class Body>
void on_host_threads(int count, const Body& body) {
  Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, count), body);
  Kokkos::fence();
}

// make(0), make(1) and so on.
template <class Make>
auto tabulate(int count, const Make& make) {
  auto values = uninitialised<decltype(make(0))*>(count);
  on_host_threads(count, [&](int i) { values(i) = make(i); });
  return values;
}

// Views move to the device, and numbers stay as they are.
template <class Input>
auto upload(const Input& given) {
  if constexpr (Kokkos::is_view<Input>::value) {
    return Kokkos::create_mirror_view_and_copy(device_memory(), given);
  } else {
    return given;
  }
}

// Random numbers in [0, 1) that any thread can draw: the one numbered `which` of item `i`.
inline double uniform(int i, int which = 0) {
  return hash(hash(static_cast<unsigned>(i)) + 0x9e3779b9U * static_cast<unsigned>(which + 1)) *
         0x1p-32;
}

inline int random_below(int limit, int i) {
  return static_cast<int>(hash(static_cast<unsigned>(i)) % static_cast<unsigned>(limit));
}

// A target's rows lie together, unless the kernel names another `layout`.
template <class Kernel, class = void>
struct layout_of {
  using type = Kokkos::LayoutRight;
};
template <class Kernel>
struct layout_of<Kernel, std::void_t<typename Kernel::layout>> {
  using type = typename Kernel::layout;
};

template <class Kernel>
struct problem {
  using layout = typename layout_of<Kernel>::type;
  using view_type = Kokkos::View<typename Kernel::data_type, layout, space>;
  using T = typename view_type::value_type;
  static constexpr bool is_sum = !floatomic::detail::is_indexed<T>;

  Kernel kernel;
  double updates;
  view_type target;
  // The serial result and how far from it a cell may lie, in the order of the target's memory.
  std::vector<T> expected;
  std::vector<double> tolerance;
  double largest_term = 0;

  bool is_correct() const {
    const auto result = Kokkos::create_mirror_view_and_copy(host_memory(), target);
    bool all_agree = true;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if constexpr (is_sum) {
        all_agree &= Kokkos::abs(result.data()[i] - expected[i]) <= tolerance[i];
      } else {
        all_agree &= result.data()[i] == expected[i];
      }
    }
    return all_agree;
  }
};

template <class T>
struct serial_cell {
  T sum{};
  double magnitudes = 0, terms = 0, largest = 0;

  KOKKOS_FUNCTION void operator+=(const T& x) {
    sum += x;
    magnitudes += Kokkos::abs(x);
    largest = Kokkos::max<double>(largest, Kokkos::abs(x));
    terms += 1;
  }
  KOKKOS_FUNCTION void operator-=(const T& x) { *this += -x; }

  // A sum of n terms in any order is within n epsilons of their magnitudes. Rounding errors mostly
  // cancel, so the check asks for 8 sqrt(n).
  double tolerance() const {
    using real = decltype(Kokkos::abs(sum));
    return 8 * std::sqrt(terms) * std::numeric_limits<real>::epsilon() * magnitudes;
  }
};

constexpr std::size_t highest_rank = 4;

// The accessor of a serial run.
template <class T>
struct serial_cells {
  serial_cell<T>* cells;
  std::ptrdiff_t strides[highest_rank];

  KOKKOS_FUNCTION serial_cell<T>& operator()(int i, int j = 0, int k = 0, int l = 0) const {
    return cells[i * strides[0] + j * strides[1] + k * strides[2] + l * strides[3]];
  }
};

// Those of a target that its type does not fix.
struct extents {
  extents(int i, int j = 0, int k = 0, int l = 0) : at{i, j, k, l} {}

  template <class View, std::size_t... Dimension>
  View allocate(std::index_sequence<Dimension...> /*dynamic*/) const {
    return View("target", static_cast<std::size_t>(at[Dimension])...);
  }

  int at[highest_rank];
};

// The problem of running Kernel{count, inputs...} into a target of that size.
template <template <class...> class Kernel, class... Types, class... Inputs>
auto sum_problem(extents size, int count, const Inputs&... inputs) {
  using result_type = problem<Kernel<Types..., device_memory>>;
  using view_type = typename result_type::view_type;
  using T = typename result_type::T;
  const auto target = size.allocate<view_type>(std::make_index_sequence<view_type::rank_dynamic>{});

  std::vector<serial_cell<T>> cells(target.size());
  serial_cells<T> out{cells.data(), {}};
  for (std::size_t d = 0; d < view_type::rank; ++d)
    out.strides[d] = static_cast<std::ptrdiff_t>(target.stride(d));
  const Kernel<Types..., host_memory> serial{count, inputs...};
  for (int i = 0; i < count; ++i) serial(i, out);

  result_type result{{count, upload(inputs)...}, 0, target, {}, {}};
  for (const serial_cell<T>& cell : cells) {
    result.updates += cell.terms;
    result.largest_term = std::max(result.largest_term, cell.largest);
    result.expected.push_back(cell.sum);
    result.tolerance.push_back(cell.tolerance());
  }
  return result;
}

}  // namespace bench
