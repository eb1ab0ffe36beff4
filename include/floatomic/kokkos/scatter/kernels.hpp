// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/lent_cells.hpp>
#include <floatomic/kokkos/scatter/points.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// The kernels that call a scatter's functor. Each has a lender for every target, which gives the
// cells for an accessor, and is handed a value for every reducer.
namespace floatomic::detail {

template <class... Types>
struct type_list {};

// A tuple that kernels can use.
template <std::size_t Number, class Item>
struct bundled {
  Item item;
};
template <class Numbers, class... Items>
struct numbered_bundle;
template <std::size_t... Number, class... Items>
struct numbered_bundle<std::index_sequence<Number...>, Items...> : bundled<Number, Items>... {
  explicit numbered_bundle(const Items&... items) : bundled<Number, Items>{items}... {}

  template <class Use>
  FLOATOMIC_LEADS_TO_FUNCTOR KOKKOS_INLINE_FUNCTION void apply(Use use) const {
    use(static_cast<const bundled<Number, Items>&>(*this).item...);
  }
};
template <class... Items>
using bundle = numbered_bundle<std::index_sequence_for<Items...>, Items...>;

// Calls `use(known_constant)` with the most that is true of all the cells. The functor is compiled
// once for each answer, so a mix of methods has to share the general one.
template <class Use, class... Cells>
FLOATOMIC_LEADS_TO_FUNCTOR KOKKOS_INLINE_FUNCTION void with_what_is_known(Use use,
                                                                          const Cells&... cells) {
  if constexpr ((Cells::has_routes || ...)) {
    if ((cells.fits(known::own_row_major) && ...))
      return use(known_constant<known::own_row_major>{});
    if ((cells.fits(known::copy_row_major) && ...))
      return use(known_constant<known::copy_row_major>{});
  }
  use(known_constant<known::nothing>{});
}

// Kokkos 3 asks a functor for the type that it reduces.
template <class... Values>
struct names_value_type {};
template <class Value>
struct names_value_type<Value> {
  using value_type = Value;
};

template <class Functor, class Lenders, class Values, bool OnHost>
struct call_kernel;

// Runs under the user's own policy, and borrows the cells anew for each call.
template <class Functor, class... Lenders, class... Values, bool OnHost>
struct call_kernel<Functor, type_list<Lenders...>, type_list<Values...>, OnHost>
    : names_value_type<Values...> {
  Functor functor;
  bundle<Lenders...> lenders;

  // Kokkos passes a point, of one or more arguments, and then the values.
  template <class... Arguments>
  FLOATOMIC_FLATTEN KOKKOS_INLINE_FUNCTION void operator()(Arguments&&... arguments) const {
    move_to_end<sizeof...(Arguments) - sizeof...(Values)>(arguments...);
  }

 private:
  template <std::size_t Count, class First, class... Rest>
  FLOATOMIC_LEADS_TO_FUNCTOR KOKKOS_INLINE_FUNCTION void move_to_end(First& first,
                                                                     Rest&... rest) const {
    if constexpr (Count == 0) {
      call(first, rest...);
    } else {
      move_to_end<Count - 1>(rest..., first);
    }
  }

  template <class... Point>
  FLOATOMIC_LEADS_TO_FUNCTOR KOKKOS_INLINE_FUNCTION void call(Values&... values,
                                                              const Point&... point) const {
    const auto with_accessors = [&](const typename Lenders::accessor&... accessors) {
      detail::call_functor(functor, point..., accessors..., values...);
    };
    const auto with_cells = [&](const typename Lenders::cells&... cells) {
      const auto assuming = [&](auto facts) {
        with_accessors(typename Lenders::accessor(cells.assuming(facts))...);
      };
      if constexpr (OnHost) {
        detail::with_what_is_known(assuming, cells...);
      } else {
        // A first pass discards what the other targets are given.
        constexpr known facts =
            (Lenders::may_need_first_pass || ...) ? known::nothing : known::shared;
        assuming(known_constant<facts>{});
      }
    };
    lenders.apply([&](const Lenders&... each) { with_cells(each.lend()...); });
  }
};

template <class Functor>
using asks_for_scratch = decltype(std::declval<const Functor&>().team_shmem_size(1));

template <class Kernel>
struct with_scratch_request : Kernel {
  auto team_shmem_size(int team_size) const { return this->functor.team_shmem_size(team_size); }
};

template <class Functor, class Range, class Lenders, class Values>
struct share_kernel;

// Gives a host thread an equal share of a range, so that it borrows the cells only once.
template <class Functor, class Range, class... Lenders, class... Values>
struct share_kernel<Functor, Range, type_list<Lenders...>, type_list<Values...>>
    : names_value_type<Values...> {
  const Functor& functor;
  bundle<Lenders...> lenders;
  Range range;
  std::int64_t shares;

  KOKKOS_FUNCTION void operator()([[maybe_unused]] std::int64_t share,
                                  [[maybe_unused]] Values&... values) const {
#if defined(FLOATOMIC_PASS_HOST)
    const std::int64_t least = range.size() / shares, longer = range.size() % shares;
    const std::int64_t begin = share * least + std::min(share, longer);
    const std::int64_t end = begin + least + (share < longer ? 1 : 0);
    const auto with_cells = [&](const typename Lenders::cells&... cells) {
      detail::with_what_is_known([&](auto facts) { run(facts, begin, end, values..., cells...); },
                                 cells...);
    };
    if (begin < end) lenders.apply([&](const Lenders&... each) { with_cells(each.lend()...); });
#endif
  }

 private:
  // A function of its own, so that each loop has all the registers.
  template <class Facts>
  FLOATOMIC_FLATTEN FLOATOMIC_APART void run(Facts facts, std::int64_t begin, std::int64_t end,
                                             Values&... values,
                                             const typename Lenders::cells&... cells) const {
    const Range points = range;
    const auto loop = [&](const typename Lenders::accessor&... accessors) {
      for (std::int64_t i = begin; i < end; ++i) points.call(functor, i, accessors..., values...);
    };
    loop(typename Lenders::accessor(cells.assuming(facts))...);
  }
};

}  // namespace floatomic::detail
