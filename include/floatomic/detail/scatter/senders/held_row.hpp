// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/senders/direct.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// Makes rows (direct.hpp) out of the separate adds that a kernel writes.
//
// Problem. `f(j, 0) += x; f(j, 1) += y; f(j, 2) += z;` is much quicker as one row, but when the
// first add arrives nothing says that others will follow.
//
// Idea. Hold each add back. If the next has the same leading indices and the next column, it joins
// the row. Otherwise the held row is released first. So is a row that is full, or ends at the last
// column. Where the indices are written as above, the compiler settles all this, and only the
// release remains.
//
// Invariants.
//  - Each add is made exactly once, when the gatherer is destroyed at the latest. A copy of a
//    gatherer holds nothing.
//  - A cell that was handed out may outlive its gatherer. So only the latest cell is linked to it,
//    both ways, and whichever of the two goes first cuts the link. Any other cell adds at once.
//  - Where updates must land at once, each add is made as it comes, and no row is ever sent. The
//    rows are still tracked, as the compiler settles that only if it depends on no run-time value.
//
// Cost. A few registers, and a few comparisons where the compiler cannot tell the indices.
namespace floatomic::detail {

// The most cells that are gathered into one row. FixedColumns is 0 if that extent is not fixed.
template <class Op, class S, class T, int Rank, std::size_t FixedColumns>
inline constexpr int row_width_of =
    !std::is_same_v<Op, add_op> || !is_float_or_double<T> || Rank < 2 || !S::adapts || S::in_thread
        ? 1
    : 0 < FixedColumns && FixedColumns < widest_row ? static_cast<int>(FixedColumns)
                                                    : widest_row;

// Cells has:
//   settings, rank, fixed_columns and row_width
//   cell operator()(indices...)   with a value_type, contribute<Op>(x) and position()
//   void add_row(position, pack)  for the cells from that one on
//   bool holds_rows()
template <class Cells>
class row_gatherer {
  using inner_cell = typename Cells::cell;
  using T = typename inner_cell::value_type;
  using indices = pack<std::int64_t, Cells::rank>;
  static constexpr int last = Cells::rank - 1, width = Cells::row_width;

 public:
  class cell {
   public:
    using value_type = T;

    FLOATOMIC_FUNCTION cell(const inner_cell& inner, const indices& at) : inner_(inner), at_(at) {}
    FLOATOMIC_FUNCTION cell(const cell& other) : cell(other.inner_, other.at_) {}
    void operator=(const cell&) = delete;
    FLOATOMIC_FUNCTION ~cell() { unlink(); }

    // Without lanes, a row would gain nothing.
    FLOATOMIC_FUNCTION void link([[maybe_unused]] const row_gatherer& gatherer) const {
      if constexpr (!std::is_void_v<typename active_primitives<typename Cells::settings>::lanes>) {
        gatherer.unlink();
        gatherer.latest_ = this;
        gatherer_ = &gatherer;
      }
    }

    template <class By>
    FLOATOMIC_FUNCTION void contribute(const T& x) const {
      const row_gatherer* const gatherer = gatherer_;
      // Cut before anything is called, the link is never seen, and the compiler drops it.
      unlink();
      if (gatherer == nullptr) return inner_.template contribute<By>(x);
      gatherer->hold(at_, inner_.position(), std::is_same_v<By, sub_op> ? detail::negated(x) : x);
      if (gatherer->cells_.holds_rows()) return;
      inner_.template contribute<By>(x);
      gatherer->forget_values();
    }

   private:
    friend row_gatherer;

    FLOATOMIC_FUNCTION void unlink() const {
      if (gatherer_ != nullptr) gatherer_->latest_ = nullptr;
      gatherer_ = nullptr;
    }

    inner_cell inner_;
    indices at_;
    mutable const row_gatherer* gatherer_ = nullptr;
  };

  FLOATOMIC_FUNCTION explicit row_gatherer(const Cells& cells) : cells_(cells) {}
  FLOATOMIC_FUNCTION row_gatherer(const row_gatherer& other) : cells_(other.cells_) {}

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it only releases the row early
  FLOATOMIC_FUNCTION row_gatherer& operator=(const row_gatherer& other) {
    unlink();
    release();
    cells_ = other.cells_;
    return *this;
  }

  FLOATOMIC_FUNCTION ~row_gatherer() {
    unlink();
    release();
  }

  FLOATOMIC_FUNCTION const Cells& cells() const { return cells_; }

  // The caller links the cell once that is where it will stay.
  template <class... Indices>
  FLOATOMIC_FUNCTION cell operator()(Indices... each) const {
    indices at{};
    int d = 0;
    ((at.at[d++ % Cells::rank] = static_cast<std::int64_t>(each)), ...);
    return cell(cells_(each...), at);
  }

 private:
  using position = decltype(std::declval<inner_cell>().position());

  FLOATOMIC_FUNCTION void unlink() const {
    if (latest_ != nullptr) latest_->gatherer_ = nullptr;
    latest_ = nullptr;
  }

  FLOATOMIC_FUNCTION void hold(indices at, position where, T x) const {
    bool joins = true;
    for (int d = 0; d <= last; ++d) joins &= at.at[d] == next_.at[d];
    if (!joins) release();
    if (count_ == 0) first_ = where;
    // Not values_.at[count_], as an index that is not a constant would move them to memory.
    for (int i = 0; i < width; ++i) {
      const T kept = values_.at[i];
      values_.at[i] = i == count_ ? x : kept;
    }
    next_ = at;
    ++next_.at[last];
    ++count_;
    constexpr auto columns = static_cast<std::int64_t>(Cells::fixed_columns);
    if (count_ == width || (columns > 0 && next_.at[last] == columns)) release<width>();
  }

  // Or they would occupy registers during each call of the sender.
  FLOATOMIC_FUNCTION void forget_values() const {
    first_ = {};
    values_ = {};
  }

  // A full row never stays held.
  template <int Count = width - 1>
  FLOATOMIC_FUNCTION void release() const {
    if (count_ == Count) {
      pack<T, Count> row;
      for (int i = 0; i < Count; ++i) row.at[i] = values_.at[i];
      if (cells_.holds_rows()) cells_.add_row(first_, row);
    } else if constexpr (Count > 1) {
      release<Count - 1>();
    }
    count_ = 0;
  }

  Cells cells_;
  mutable const cell* latest_ = nullptr;
  mutable int count_ = 0;
  mutable position first_{};
  mutable indices next_{};  // Of the add that would join the row.
  mutable pack<T, width> values_{};
};

}  // namespace floatomic::detail
