// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_Core.hpp>
#include <floatomic/atomic.hpp>

#include <cstdint>

// The kernel of the random test. All its choices are made at run time, so most of its branches are
// never taken in any one case. Those still shape the machine code, and where lanes part and merge.
namespace random_kernels {

namespace fa = floatomic;

KOKKOS_INLINE_FUNCTION std::uint64_t mixed(std::uint64_t x) {
  x = (x ^ x >> 31) * 0x7fb5d329728ea185 + 1;
  x = (x ^ x >> 27) * 0x81dadef4bc2dd44d;
  return x ^ x >> 33;
}

enum class pattern { scattered, runs, hot_few, in_order, one_cell, falling, drifting, count };
enum class statement { whole_rows, early_return, ragged_rows, two_rows, kept_elements, count };

// What one point does to a table of rows and columns. The terms have few digits, so no order of
// adding them rounds.
struct body {
  std::uint64_t seed;
  int points, rows, columns;
  pattern rows_hit;
  statement does;

  // `table(row, column)` gives an element with += and -=.
  template <class T, class Table>
  KOKKOS_FUNCTION void run(int point, const Table& table) const {
    const std::uint64_t dice = mixed(seed ^ static_cast<std::uint64_t>(point));
    if (does == statement::early_return && dice % 4 == 0) return;
    const int visits = does == statement::whole_rows ? 1 : 1 + static_cast<int>(dice % 3);
    for (int visit = 0; visit < visits; ++visit) {
      const int row = row_of(point, visit);
      const std::uint64_t roll = mixed(dice + static_cast<std::uint64_t>(visit));
      const auto x =
          static_cast<T>((static_cast<int>(roll % 7) - 3) * (sizeof(T) == 8 ? 1 - 0x1p-24 : 1));
      if (does == statement::ragged_rows) {
        for (int c = below(roll >> 8, columns); c < columns; ++c) {
          if ((roll >> (16 + c)) % 4 == 0) continue;
          if ((roll >> 41) % 2 == 0) {
            table(row, c) += x;
          } else {
            table(row, c) -= x;
          }
          if ((roll >> (28 + c)) % 8 == 0) return;
        }
      } else if (does == statement::two_rows) {
        const int other = row_of(point, visit + 3);
        for (int c = 0; c < columns; ++c) {
          table(row, c) += x;
          table(other, columns - 1 - c) -= x;
        }
      } else if (does == statement::kept_elements) {
        const auto first = table(row, 0);
        const auto last = table(row, columns - 1);
        last += x;
        first -= T{1};
        add_by_copy(table, row, below(roll >> 8, columns), x);
      } else {
        for (int c = 0; c < columns; ++c) table(row, c) += x + static_cast<T>(c % 2);
      }
    }
  }

 private:
  static KOKKOS_FUNCTION int below(std::uint64_t dice, int limit) {
    return static_cast<int>(dice % static_cast<std::uint64_t>(limit));
  }

  template <class Table, class T>
  static KOKKOS_FUNCTION void add_by_copy(const Table& table, int row, int column, T x) {
    table.with_copy([&](const Table& copy) { copy(row, column) += x; });
  }

  KOKKOS_FUNCTION int row_of(int point, int visit) const {
    const std::uint64_t dice = mixed(seed + static_cast<std::uint64_t>(8 * point + visit));
    switch (rows_hit) {
      case pattern::scattered: return below(dice, rows);
      case pattern::runs: return (point / 23 + visit) % rows;
      case pattern::hot_few: return below(dice >> 8, dice % 4 == 0 || rows < 6 ? rows : 6);
      case pattern::in_order: return (point + visit) % rows;
      case pattern::one_cell: return rows / 2;
      case pattern::falling: return rows - 1 - point / 3 % rows;
      default:
        return (static_cast<int>(std::int64_t{point} * rows / points) + below(dice, 7)) % rows;
    }
  }
};

enum class terms { exact, maxima, rough };

// Makes the body's sums into maxima.
template <class Element>
struct maximised {
  Element element;

  template <class T>
  KOKKOS_FUNCTION void operator+=(T x) const {
    element.max(x * 100);
  }
  template <class T>
  KOKKOS_FUNCTION void operator-=(T x) const {
    element.max(x + 50);
  }
};

// Gives the body's terms all their digits, and scales up to 90 binades from one that jumps between
// steps. They are at most 2^100.
template <class Element>
struct roughened {
  Element element;
  std::uint64_t seed, dice;

  template <class T>
  KOKKOS_FUNCTION void operator+=(T x) const {
    const int spread = 1 + static_cast<int>(mixed(seed + 1) % 4) * 30;
    const auto exponent =
        static_cast<int>(mixed(seed) % 120) - 30 - static_cast<int>(dice >> 56) * spread / 256;
    // One product, as fast math could regroup several so that they overflow.
    using format = fa::detail::float_format<T>;
    const auto digits = static_cast<typename format::word>(dice % format::smallest_normal);
    element += x * fa::detail::from_bytes<T>(power_of_2<T>(exponent) | digits);
  }
  template <class T>
  KOKKOS_FUNCTION void operator-=(T x) const {
    *this += -x;
  }

  template <class T, class Format = fa::detail::float_format<T>>
  static KOKKOS_FUNCTION auto power_of_2(int exponent) {
    return fa::detail::to_word(T{1}) +
           static_cast<typename Format::word>(exponent) * Format::smallest_normal;
  }
};

// Shows an accessor of any rank as a table.
template <class Accessor, int Rank, terms Terms>
struct table {
  const Accessor& cells;
  int columns, first_extent;
  std::uint64_t seed, dice;

  KOKKOS_FUNCTION auto operator()(int row, int column) const {
    if constexpr (Terms == terms::maxima) {
      return maximised<decltype(at(row, column))>{at(row, column)};
    } else if constexpr (Terms == terms::rough) {
      return roughened<decltype(at(row, column))>{at(row, column), seed, dice};
    } else {
      return at(row, column);
    }
  }

  template <class Use>
  KOKKOS_FUNCTION void with_copy(Use use) const {
    const Accessor copy = cells;  // NOLINT(performance-unnecessary-copy-initialization)
    use(table{copy, columns, first_extent, seed, dice});
  }

  KOKKOS_FUNCTION auto at(int row, int column) const {
    if constexpr (Rank == 1) {
      return cells(row * columns + column);
    } else if constexpr (Rank == 2) {
      return cells(row, column);
    } else {
      return cells(row % first_extent, row / first_extent, column);
    }
  }
};

// The body under each kind of policy. Every point is visited once.
template <class T, int Rank, terms Terms>
struct kernel {
  using team = Kokkos::TeamPolicy<>::member_type;

  body work;
  int first_extent;
  int inner, outer;  // The sizes of the nested ranges.

  template <class Accessor>
  KOKKOS_FUNCTION void operator()(int point, const Accessor& cells) const {
    if (point < work.points)
      work.run<T>(point, table<Accessor, Rank, Terms>{
                             cells, work.columns, first_extent, work.seed,
                             mixed(work.seed + static_cast<std::uint64_t>(point / 2))});
  }

  template <class Accessor>
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Accessor& cells) const {
    const int line = 2 * i + k;
    (*this)(inner* line + j, cells);
  }

  template <class Accessor>
  KOKKOS_FUNCTION void operator()(const team& member, const Accessor& cells) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(member, outer), [&](int i) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(member, inner), [&](int j) {
        (*this)((member.league_rank() * outer + i) * inner + j, cells);
      });
    });
    member.team_barrier();
  }
};

}  // namespace random_kernels
