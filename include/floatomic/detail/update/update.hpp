// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/lanes/fold.hpp>
#include <floatomic/detail/lanes/scan_form.hpp>
#include <floatomic/detail/plan/choose_method.hpp>
#include <floatomic/detail/update/integer_order.hpp>
#include <floatomic/detail/update/member_add.hpp>
#include <floatomic/detail/update/read_first.hpp>
#include <floatomic/detail/update/whole_value.hpp>

#include <type_traits>

namespace floatomic::detail {

// Carries out add, sub, min or max by the chosen method, from the top of the class down.
// Each function gives the old value, which is meaningful only if Returns.
template <class P, class Op, class S, bool Returns>
class updater {
  template <class T, space Space = space::global>
  static FLOATOMIC_FUNCTION constexpr method method_for() {
    return choose_method<P, Op, T, S, Returns, Space>();
  }

  template <class T>
  static FLOATOMIC_FUNCTION constexpr bool always_uses(technique t) {
    return method_for<T>().uses == t && method_for<T, space::scratch>().uses == t;
  }

  template <class T>
  static FLOATOMIC_FUNCTION auto change_by(const T& value) {
    return [&value](T& cell) { return Op::template apply<S>(cell, value); };
  }

  struct combine {
    template <class T>
    FLOATOMIC_FUNCTION T operator()(const T& earlier, const T& later) const {
      return detail::combined<Op, S>(earlier, later);
    }
  };

 public:
  template <class T>
  static FLOATOMIC_FUNCTION T update(T* cell, T value) {
    if constexpr (method_for<T>().uses == technique::integer_order) {
      // Asked here, beside is_private, the question shares its instructions and so costs nothing.
      if (!can_order_at(cell) && !P::is_private(cell)) return update_by_loops(cell, value);
    }
    if constexpr (method_for<T>().uses != technique::plain) {
      // This comes before folding: the stack variables of different lanes share one address.
      if (!P::is_private(cell)) {
        if constexpr (method_for<T>().per_member) {
          return update_members(cell, value);
        } else {
          detail::require_whole<P>(cell);
          if constexpr (fits_one_word<P, T>) return update_whole(cell, value);
        }
      }
    }
    return detail::change_plainly(cell, change_by(value));
  }

 private:
  template <class T>
  static FLOATOMIC_FUNCTION bool can_order_at(const T* cell) {
    if constexpr (is_scalar<T>) {
      return P::can_order_at(cell);
    } else {
      return P::can_order_at(reinterpret_cast<const member_of<T>*>(cell));
    }
  }

  template <class T>
  static FLOATOMIC_FUNCTION T update_by_loops(T* cell, T value) {
    if constexpr (is_scalar<T>) {
      return detail::cas_loop<P, S>(cell, change_by(value));
    } else {
      detail::change_members(value, [&](member_of<T>& member, int i) {
        member = update_by_loops(reinterpret_cast<member_of<T>*>(cell) + i, member);
      });
      return value;
    }
  }

  template <class T>
  static FLOATOMIC_FUNCTION T update_members(T* cell, T value) {
    constexpr technique uses = method_for<T>().uses;
    auto* const members = reinterpret_cast<member_of<T>*>(cell);
    if constexpr (uses == technique::native_add || uses == technique::vector_add) {
      detail::copy_bytes(value, add_members(members, detail::from_bytes<members_of<T>>(value)));
    } else {
      if constexpr (!Op::selects && fits_one_word<P, T>) {
        // One CAS loop is cheaper than one for each member. Scratch memory may need none.
        constexpr bool loops_everywhere = always_uses<T>(technique::cas_loop);
        if ((loops_everywhere || P::is_global(cell)) && detail::is_aligned_to<sizeof(T)>(cell)) {
          return update_whole(cell, value);
        }
      }
      detail::change_members(
          value, [&](member_of<T>& member, int i) { member = update_whole(members + i, member); });
    }
    return value;
  }

  template <class Member, int Count, class Pack = pack<Member, Count>>
  static FLOATOMIC_FUNCTION Pack add_members(Member* cell, pack<Member, Count> values) {
    constexpr method chosen = method_for<Pack>();
    const auto add = [&](Pack total) {
      if constexpr (method_for<Pack>().uses == technique::vector_add) {
        if (P::is_global(cell)) {
          detail::add_in_vectors<P, S, Returns>(cell, total);
          return total;
        }
      }
      for (int i = 0; i < Count; ++i) total.at[i] = commit(cell + i, total.at[i]);
      return total;
    };
    if constexpr (!chosen.folds_lanes) {
      return add(values);
    } else if constexpr (Returns || chosen.uses == technique::vector_add) {
      return detail::fold_lanes<typename P::lanes, Returns>(reinterpret_cast<Pack*>(cell), values,
                                                            combine{}, add);
    } else {
      detail::add_in_lane_pairs<typename P::lanes>(
          cell, values, combine{}, [](Member* member, Member value) { commit(member, value); });
      return values;
    }
  }

  template <class T>
  static FLOATOMIC_FUNCTION T update_whole(T* cell, T value) {
    constexpr method chosen = method_for<T>();
    if constexpr (chosen.reads_first && always_uses<T>(technique::cas_loop) &&
                  std::is_void_v<typename P::lanes>) {
      // With no lanes to fold, the loop's own comparison is the only one.
      return commit(cell, value, detail::load_cached_word<P, S>(cell));
    } else if constexpr (chosen.reads_first) {
      // A CAS cannot do without the read, and is bound by memory, so it gains nothing by a survey.
      constexpr bool surveys = always_uses<T>(technique::integer_order) && !S::in_block;
      const spread cells = surveys ? detail::survey<typename P::lanes>(cell) : spread::unknown;
      word_of<T> seen{};
      if (detail::loses_to_read<P, S>(cell, value, change_by(value), cells, seen)) {
        return detail::from_bytes<T>(seen);
      }
      return fold(cell, value, [&](T total) { return commit(cell, total, seen); }, cells);
    } else {
      return fold(cell, value, [&](T total) { return commit(cell, total); });
    }
  }

  template <class T, class Update>
  static FLOATOMIC_FUNCTION T fold(T* cell, T value, Update update,
                                   [[maybe_unused]] spread cells = spread::unknown) {
    constexpr method chosen = method_for<T>();
    if constexpr (chosen.folds_lanes) {
      // Lanes that meet in a CAS loop take turns, so there every duplicate counts.
      constexpr folding usual =
          chosen.uses == technique::cas_loop ? folding::if_any : folding::if_many;
      return detail::fold_lanes<typename P::lanes, Returns, scan_form<Op, S, T>>(
          cell, value, combine{}, update, cells == spread::one_each ? folding::never : usual);
    } else {
      return update(value);
    }
  }

  // One read-modify-write. `seen` is the cell's word, if it has been read already.
  template <class T, class... Seen>
  static FLOATOMIC_FUNCTION T commit(T* cell, T value, Seen... seen) {
    constexpr technique in_global = method_for<T, space::global>().uses;
    constexpr technique in_scratch = method_for<T, space::scratch>().uses;
    if constexpr (is_scalar<T> && in_scratch != in_global) {
      if (!P::is_global(cell)) return commit_by<in_scratch>(cell, value, seen...);
    }
    return commit_by<in_global>(cell, value, seen...);
  }

  template <technique Technique, class T, class... Seen>
  static FLOATOMIC_FUNCTION T commit_by(T* cell, T value, [[maybe_unused]] Seen... seen) {
    if constexpr (Technique == technique::native_add) {
      // Only a float add flushes, and only a tiny operand can tell.
      if constexpr (S::keeps_subnormals && std::is_same_v<T, float>) {
        if (tiny_sum<T>::is_tiny(value)) return detail::cas_loop<P, S>(cell, change_by(value));
      }
      return P::template add<S, Returns>(cell, value);
    } else if constexpr (Technique == technique::integer_order) {
      // Reading first has dropped NaN operands already.
      if (sizeof...(Seen) > 0 || !detail::is_nan(value)) {
        const T old = detail::integer_order_step<P, S, Op::is_max>(cell, value);
        if (!detail::survives_integer_order<Op::is_max>(old)) return old;
      }
      return detail::cas_loop<P, S>(cell, change_by(value));
    } else {
      return detail::cas_loop<P, S>(cell, seen..., change_by(value));
    }
  }
};

template <class Op, bool Returns, class S, class T>
FLOATOMIC_FUNCTION T update(T* cell, T value) {
  using substitute = typename Op::template substitute<T>;
  if constexpr (std::is_void_v<substitute>) {
    return updater<active_primitives<S>, Op, S, Returns>::update(cell, value);
  } else {
    return detail::update<substitute, Returns, S>(cell, Op::substitute_operand(value));
  }
}

}  // namespace floatomic::detail
