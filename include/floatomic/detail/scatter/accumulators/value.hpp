// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/locks.hpp>
#include <floatomic/detail/scatter/senders/direct.hpp>

#if defined(FLOATOMIC_PASS_GPU)
#include <floatomic/detail/scatter/senders/send.hpp>
#endif

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

// The accumulator whose cells hold the value itself. It is also the model for the others.
//
// An accumulator says what a scatter's cells hold. An object of it points to *shared* cells, which
// all threads update. A host thread may have *private* cells instead. A *total* is all that one
// cell was given, and finishing combines that into a View. A total that is still as it started is
// *blank*, and leaves the View alone: even adding -0 would change the bits of a NaN or flush a
// subnormal.
namespace floatomic::detail {

template <class Op, class S, class T>
FLOATOMIC_INLINED void send(sending how, T* cell,
                            const T& value);  // The host is spared its header.

// How an update reaches its cell.
enum class route : unsigned {
  atomic = 1,  // A shared cell, through a sender.
  plain = 2,   // A shared cell that nobody else updates.
  copy = 4     // This host thread's private cell.
};

// Some cells of a host thread's copy. The offsets count from its first cell.
struct stretch {
  void* cells;
  std::int64_t begin, end;
  int plane = 0;
};

struct gathering {
  bool is_sparse;  // Whether the copies are sparse memory.
  bool empties;    // Whether all the parts must be left as zeros. Only a reproducible sum does so.
};

inline constexpr int piece_bits = 6;

// Whether a *piece* of a copy, 2^piece_bits cells, was updated. It is no char, which could alias
// every cell.
enum class piece_mark : std::uint8_t { untouched, touched, searched };

// A policy may name a narrow scope, as true of the user's own threads or teams. It is not true of
// those that finish.
template <class S>
using for_finishing =
    typename S::template with<std::conditional_t<S::in_system, system_scope, device_scope>, direct>;

// An update of a cell of any type.
template <class Op, class S, class Locks, class Cell, class T>
FLOATOMIC_INLINED void update_cell(Cell* cell, const T& x) {
  if constexpr (std::is_same_v<updated_as<Op, Cell>, Cell>) {
    detail::update_or_lock<Op, false, S, Locks>(cell, x);
  } else {
    using byte = updated_as<Op, Cell>;
    detail::update_or_lock<Op, false, S, Locks>(reinterpret_cast<byte*>(cell), byte{x});
  }
}

// A GPU has no add for one half, but has one for the two halves of an aligned word, and that is far
// faster than a CAS loop. It rewrites the neighbour, which is harmless only if that is a half too.
template <class Op, class S, class Locks, class Cell, class T>
FLOATOMIC_INLINED void update_beside([[maybe_unused]] bool has_neighbour, Cell* cell, const T& x) {
  if constexpr (is_half<Cell>) {
    using packed = typename S::template with<neighbour_is_half>;
    if constexpr (plan_of<call_for<Op, packed, false, T>, T>().in_global == writing::packed_add) {
      if (has_neighbour) return void(detail::update<Op, false, packed>(cell, x));
    }
  }
  detail::update_cell<Op, S, Locks>(cell, x);
}

// Library has the locks (update/locks.hpp), and `start<Op, T>()`, the identity of a reduction.
template <class Op, class T, class S, class Library>
struct value_accumulator {
  using operation = Op;
  using value_type = T;
  using settings = S;
  using total = T;
  using shared_word = T;
  // Whether it has a status, and spills from private cells.
  static constexpr bool can_fail = false;

  // A policy may ask for an order or a scope that senders would not keep.
  using sent_number =
      std::conditional_t<std::is_same_v<S, detail::settings<>>, number_sent_for<Op, T>, void>;

  // The struct tells the compiler that an update leaves the members of the user's functor alone.
  struct private_cell {
    T stored;
  };

  T* data = nullptr;
  std::int64_t gapless_cells = 0;  // How many there are, if nothing else lies between them.
  bool is_coarse = false;

  // ---- Shared cells

  static std::int64_t shared_words(std::int64_t cells) { return cells; }
  static shared_word blank_word() { return blank(); }
  static value_accumulator over(shared_word* words, std::int64_t cells, bool is_coarse) {
    return {words, cells, is_coarse};
  }

  template <class By>
  FLOATOMIC_INLINED void add_plainly(std::int64_t offset, const T& x) const {
    // A type that must be copied by its own code goes to the locks even so.
    using alone =
        std::conditional_t<copies_as_bytes<T>, typename S::template with<thread_scope>, S>;
    detail::update_cell<By, alone, Library>(data + offset, x);
  }

  template <class By>
  FLOATOMIC_INLINED void add(std::int64_t offset, const T& x, sending how) const {
    if constexpr (!std::is_same_v<if_coarse<S>, S>) {
      if (is_coarse) return add_under<By, if_coarse<S>>(offset, x, how);
    }
    add_under<By, S>(offset, x, how);
  }

  whole_array array() const { return {data}; }

  FLOATOMIC_FUNCTION total read(std::int64_t offset) const { return data[offset]; }

  // ---- Private cells
  //
  // Memory that has never been written reads as zeros, so those must stand for a blank cell. A min,
  // max or product stores its cells with the bits of the blank value flipped. A sum does not, as
  // that would cost it a tenth of its speed. Its blank is -0, and in such memory +0, so there it
  // cannot tell a total of +0 from no update at all.

  static constexpr int planes = 1;
  static constexpr bool flips = !(std::is_same_v<Op, add_op> && has_neutral<Op, T>);
  static constexpr bool empties_to_zeros = flips || std::is_integral_v<T>;

  static void empty(void* cells, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i)
      new (static_cast<private_cell*>(cells) + i) private_cell{flipped(blank())};
  }

  static private_cell holding(const total& x) { return {flipped(x)}; }

  template <class By>
  FLOATOMIC_INLINED void add_privately(private_cell& cell, [[maybe_unused]] const T& x) const {
    if constexpr (can_update<By, T, typename S::template with<thread_scope>, false>) {
      T value = flipped(cell.stored);
      if (By::template apply<S>(value, x)) cell.stored = flipped(value);
    }
  }

  // Calls `use(offset, total)` for each cell of `whole` that is not blank in all the parts. It is
  // short enough to stay in the cache meanwhile.
  template <int MostCells, class Use>
  void gather(const stretch* parts, int part_count, stretch whole, gathering how,
              const Use& use) const {
    const T untouched = how.is_sparse && !flips ? detail::from_bytes<T>(char{0}) : blank();
    alignas(private_cell) unsigned char bytes[MostCells * sizeof(T)];
    const auto* totals = static_cast<const private_cell*>(parts->cells) + whole.begin;
    if (part_count > 1) totals = merged(parts, part_count, whole, untouched, bytes);
    for (std::int64_t offset = whole.begin; offset < whole.end; ++offset) {
      T sum = flipped(totals[offset - whole.begin].stored);
      if constexpr (has_neutral<Op, T>) {
        if (detail::have_same_bits(sum, untouched)) continue;
      }
      if constexpr (!flips && has_members<T>) {
        // Likewise a member that is still +0, which would change the View's -0.
        const member_of<T> zero = detail::from_bytes<members_of<T>>(untouched).at[0];
        detail::change_members(sum, [zero](member_of<T>& member, int) {
          if (detail::have_same_bits(member, zero)) member = detail::neutral<Op, S, member_of<T>>();
        });
      }
      use(offset, sum);
    }
  }

  // ---- Totals

  static FLOATOMIC_FUNCTION T blank() {
    if constexpr (has_neutral<Op, T>) {
      return detail::neutral<Op, S, T>();
    } else {
      return Library::template start<Op, T>();
    }
  }

  static FLOATOMIC_FUNCTION bool is_blank([[maybe_unused]] const total& x) {
    if constexpr (has_neutral<Op, T>) {
      return detail::is_neutral<Op, S>(x);
    } else {
      return false;
    }
  }

  // Terms of zero, say, leave the identity in place of the blank, and it is no loss to drop that.
  static FLOATOMIC_FUNCTION bool is_identity(const total& x) {
    return is_blank(x) || detail::is_as_expected(x, Library::template start<Op, T>());
  }

  // Atomically, if a kernel on another instance may be updating the View too.
  static FLOATOMIC_FUNCTION void finish(T* cell, const total& x, [[maybe_unused]] bool is_alone) {
#if defined(FLOATOMIC_PASS_HOST)
    if constexpr (has_neutral<Op, T> && !S::in_system) {
      if (is_alone) return void(Op::template apply<S>(*cell, x));
    }
#endif
    detail::update_cell<Op, for_finishing<S>, Library>(cell, x);
  }

 private:
  template <class By, class Under>
  FLOATOMIC_INLINED void add_under(std::int64_t offset, const T& x,
                                   [[maybe_unused]] sending how) const {
    T* const cell = data + offset;
    if constexpr (!std::is_void_v<sent_number> && active_primitives<S>::has_senders) {
      detail::send<Op, Under>(how, cell,
                              std::is_same_v<By, sub_op> ? sub_op::substitute_operand(x) : x);
    } else {
      bool has_neighbour = false;
      if constexpr (is_half<T>) {
        const std::int64_t neighbour = offset + (detail::offset_in_word(cell) == 0 ? 1 : -1);
        has_neighbour = 0 <= neighbour && neighbour < gapless_cells;
      }
      detail::update_beside<By, Under, Library>(has_neighbour, cell, x);
    }
  }

  static __attribute__((noinline)) private_cell* merged(const stretch* parts, int part_count,
                                                        stretch whole, T untouched, void* room) {
    auto* const totals = static_cast<private_cell*>(room);
    for (std::int64_t i = 0; i < whole.end - whole.begin; ++i)
      new (totals + i) private_cell{flipped(untouched)};
    for (const stretch* part = parts; part != parts + part_count; ++part) {
      const auto* const cells = static_cast<const private_cell*>(part->cells);
      for (std::int64_t i = part->begin; i < part->end; ++i) {
        T sum = flipped(totals[i - whole.begin].stored);
        merge(sum, flipped(cells[i].stored));
        totals[i - whole.begin].stored = flipped(sum);
      }
    }
    return totals;
  }

  // Sums need no test, and so their loops are vectorised.
  static void merge(T& into, const T& other) {
    if constexpr (!std::is_same_v<Op, add_op>) {
      if (is_blank(other)) return;
      if (is_blank(into)) return void(into = other);
    }
    Op::template apply<S>(into, other);
  }

  // Turns a value into what a private cell stores, and back.
  static FLOATOMIC_INLINED T flipped(T x) {
    if constexpr (flips) {
      using word = typename word_with<(alignof(T) < 8 ? alignof(T) : 8)>::type;
      using words = pack<word, sizeof(T) / sizeof(word)>;
      const auto mask = detail::from_bytes<words>(blank());
      auto bits = detail::from_bytes<words>(x);
      for (std::size_t i = 0; i < sizeof(T) / sizeof(word); ++i) bits.at[i] ^= mask.at[i];
      return detail::from_bytes<T>(bits);
    } else {
      return x;
    }
  }
};

}  // namespace floatomic::detail
