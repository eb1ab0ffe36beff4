// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/atomic.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <utility>

// A back end that lets a scheduler run the library's own code one memory access at a time.
// No stack is suspended: a call is replayed from its start with the replies that it has had.
namespace interleavings {

namespace detail = floatomic::detail;
using word = std::uint32_t;

constexpr std::size_t call_count = 3, most_accesses = 12;

// Every value that the cell has held, oldest first.
struct cell_history {
  std::array<word, 1 + call_count * most_accesses> values;
  std::size_t newest;
};

struct progress {
  std::array<word, most_accesses> replies;
  std::size_t accesses, writes;
  bool is_done;
  float returned;
};

// Grants one call its next access.
struct turn {
  cell_history& cell;
  progress& call;
  std::size_t& oldest_visible;  // A thread never reads behind what it has seen.
  std::size_t age;              // How many writes a cached read misses.
  bool could_be_older = false, was_used = false, is_cut_short = false;
  std::size_t position = 0;

  // `idle` is a reply that lets the call run out once its turn is over.
  template <class Perform>
  word access(word idle, Perform perform) {
    if (++position > most_accesses) throw std::runtime_error("a call does not end");
    if (position <= call.accesses) return call.replies[position - 1];
    if (was_used) {
      is_cut_short = true;
      return idle;
    }
    was_used = true;
    return call.replies[call.accesses++] = perform();
  }

  word read(bool cached) {
    return access(0, [&] {
      could_be_older = cached && cell.newest - age > oldest_visible;
      oldest_visible = cell.newest - age;
      return cell.values[oldest_visible];
    });
  }

  // `change(word&)` gives whether it writes.
  template <class Change>
  word modify(word idle, Change change) {
    return access(idle, [&] {
      const word old = cell.values[cell.newest];
      word next = old;
      if (change(next)) {
        cell.values[++cell.newest] = next;
        ++call.writes;
      }
      oldest_visible = cell.newest;
      return old;
    });
  }
};

inline turn* current_turn = nullptr;

// What a GPU offers. As there, a block-scope load may come from a cache.
struct stepped_primitives : detail::basic_primitives {
  template <class Word>
  static constexpr bool swaps = true;
  template <detail::instruction I, class Number, class S, detail::region Region, bool Returns>
  static constexpr bool has_native = true;

  template <class S>
  static word load(const word* /*cell*/) {
    return current_turn->read(S::in_block);
  }

  template <class S>
  static word compare_exchange(word* /*cell*/, word expected, word desired) {
    return current_turn->modify(expected,
                                [=](word& x) { return std::exchange(x, desired) == expected; });
  }

  template <class S>
  static word exchange(word* /*cell*/, word value) {
    return always<word>([=](word) { return value; });
  }

  template <class S>
  static void store(word* cell, word value) {
    exchange<S>(cell, value);
  }

  template <class S, bool Returns>
  static float add(float* /*cell*/, float value) {
    return always<float>([=](float x) { return x + value; });
  }

  template <class S, bool IsMax, class Integer>
  static Integer fetch_extreme(Integer* /*cell*/, Integer value) {
    return always<Integer>(
        [=](Integer x) { return IsMax ? std::max(x, value) : std::min(x, value); });
  }

  static void stop(const char* message) { throw std::runtime_error(message); }

 private:
  template <class T, class F>
  static T always(F f) {
    return detail::from_bytes<T>(current_turn->modify(0, [&](word& x) {
      x = detail::to_word(f(detail::from_bytes<T>(x)));
      return true;
    }));
  }
};

struct stepped : detail::option<detail::axis::backend> {};
struct stepped_cas : detail::option<detail::axis::backend> {};

}  // namespace interleavings

template <class Native>
struct floatomic::detail::primitives_of<interleavings::stepped, Native> {
  using type = interleavings::stepped_primitives;
};

template <class Native>
struct floatomic::detail::primitives_of<interleavings::stepped_cas, Native> {
  using type = cas_primitives<interleavings::stepped_primitives>;
};
