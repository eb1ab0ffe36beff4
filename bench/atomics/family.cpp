// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Integers, and the operations beyond add, min and max. Each row's operands give one result in any
// order, so all contenders must leave the same cells.

#include "atomics/row.hpp"

#include <cstdint>
#include <optional>

namespace bench {
namespace {

// A hot cell of a skewed pattern is where reading first and folding gain or lose the most.
constexpr int zipf = -1;
// Runs of 16 whose updates stray by up to four cells, as particles do after a sort.
constexpr int drifted = -2;
constexpr pattern more_patterns[] = {{"runs-5", full_count / 4, 5, full_count},
                                     {"runs-12", full_count / 8, 12, full_count},
                                     {"drifted", full_count / 8, drifted, full_count},
                                     {"zipf-1M", 1 << 20, zipf, 1 << 17}};

enum class operands {
  noise,
  rising,
  odd,
  one_bit,
  all_but_one_bit,
  slot,
  ones,
  minus_ones,
  seldom_one
};

template <class T>
FLOATOMIC_FUNCTION T operand_of(operands kind, int i, int slot) {
  const unsigned noise = hash(~static_cast<unsigned>(i));
  const word64 bit = word64{1} << noise % (8 * sizeof(T));
  switch (kind) {
    case operands::noise: return static_cast<T>(noise >> 1);
    case operands::rising: return static_cast<T>(i);
    case operands::odd: return static_cast<T>(noise | 1);
    case operands::one_bit: return static_cast<T>(bit);
    case operands::all_but_one_bit: return static_cast<T>(~bit);
    case operands::slot: return static_cast<T>(100 + static_cast<word64>(slot));
    case operands::ones: return 1;
    case operands::minus_ones: return static_cast<T>(-1);
    default: return noise % 16 == 0;
  }
}

template <class T>
struct family_chore {
  pattern where;
  operands kind;
  chore task;
  int* slots;
  T *values, *cells;
  word64* checksum;

  FLOATOMIC_FUNCTION int slot(int i) const {
    if (where.run_length == drifted)
      return i / 16 + static_cast<int>(hash(static_cast<unsigned>(i)) % 9);
    if (where.run_length != zipf) return workload{{}, {}, where, 0}.slot(i);
    // Each octave of ranks is as likely as any other, and the ranks are hashed apart.
    const unsigned noise = hash(static_cast<unsigned>(i)), octave = 1U << noise % 20;
    return static_cast<int>(hash(octave + hash(noise) % octave) %
                            static_cast<unsigned>(where.slots));
  }

  FLOATOMIC_FUNCTION void operator()(int i) const {
    if (task == chore::generate) {
      slots[i] = slot(i);
      values[i] = operand_of<T>(kind, i, slots[i]);
    } else if (task == chore::reset) {
      cells[i] = 99;
      if (i == 0) *checksum = 0;
    } else if (cells[i] != 99) {
      bare::add(checksum, detail::to_word(cells[i]) * word64{hash(static_cast<unsigned>(i)) | 1});
    }
  }
};

struct by_default {
  static constexpr const char* name = "auto";
  using policy = floatomic::policy<>;
};
struct directly {
  static constexpr const char* name = "our direct";
  using policy = floatomic::policy<floatomic::direct>;
};
struct by_kokkos {
  [[maybe_unused]] static constexpr const char* name = "Kokkos";
};

#if defined(KOKKOS_IS_PEER)
namespace peers = Kokkos;
#else
namespace peers = floatomic;  // Never entered.
#endif

// A call, as each contender spells it. Its value is 0 unless it returns one.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CALL(function, keep, ...)                                                  \
  struct function##_call {                                                         \
    static constexpr const char* name = #function;                                 \
    template <class Contender, class T>                                            \
    static FLOATOMIC_FUNCTION T make(T* cell, T x) {                               \
      T old = 0;                                                                   \
      if constexpr (std::is_same_v<Contender, by_kokkos>) {                        \
        keep peers::function(cell, __VA_ARGS__);                                   \
      } else {                                                                     \
        keep floatomic::function(cell, __VA_ARGS__, typename Contender::policy{}); \
      }                                                                            \
      return old;                                                                  \
    }                                                                              \
  };
// NOLINTEND(bugprone-macro-parentheses)
CALL(atomic_add, , x)
CALL(atomic_max, , x)
CALL(atomic_and, , x)
CALL(atomic_or, , x)
CALL(atomic_xor, , x)
CALL(atomic_mul, , x)
CALL(atomic_div, , x)
CALL(atomic_mod, , x)
CALL(atomic_nand, , x)
CALL(atomic_lshift, , x)
CALL(atomic_rshift, , x)
CALL(atomic_fetch_add, old =, x)
CALL(atomic_fetch_max, old =, x)
CALL(atomic_fetch_or, old =, x)
CALL(atomic_exchange, old =, x)
CALL(atomic_compare_exchange, old =, 99, x)
#undef CALL

// Tickets from one counter. The compiler sees that all lanes share it, and may fold them by itself.
struct ticket_call : atomic_fetch_add_call {};

template <class Call, class Contender, class T>
struct family_kernel {
  const int* slots;
  const T* values;
  T* cells;
  int* flag;
  T seldom_found;

  FLOATOMIC_FUNCTION void operator()(int i) const {
    T* const cell = std::is_same_v<Call, ticket_call> ? cells : cells + slots[i];
    if (Call::template make<Contender>(cell, values[i]) == seldom_found) *flag = 1;
  }
};

// Times a kernel over so many updates.
using timed_kernel = double (*)(arrays&, int);

template <class Call, class Contender, class T>
double time_kernel(arrays& store, int count) {
  const family_kernel<Call, Contender, T> kernel{
      store.slots.data(), reinterpret_cast<T*>(store.operands.data()),
      reinterpret_cast<T*>(store.cells.data()), store.flag.data(), 77};
  return seconds_of([&] { for_each(count, kernel); });
}

struct entry {
  const char* name;
  timed_kernel time;
};

template <class T>
std::vector<trial> make_trials(arrays& store, const pattern& where, operands kind, int count,
                               const std::vector<entry>& entries) {
  const auto perform = [=, &store](chore task) {
    for_each(task == chore::generate ? count : where.slots,
             family_chore<T>{where, kind, task, store.slots.data(),
                             reinterpret_cast<T*>(store.operands.data()),
                             reinterpret_cast<T*>(store.cells.data()), store.tallies.data()});
  };
  store.holds.clear();
  perform(chore::generate);
  const auto agreed = std::make_shared<std::optional<word64>>();
  const auto agrees = [=, &store] {
    perform(chore::check);
    const word64 checksum = store.tallies.front();
    if (!*agreed) *agreed = checksum;
    return checksum == *agreed;
  };
  std::vector<trial> trials;
  trials.reserve(entries.size());
  for (const entry& one : entries) {
    const auto run = [=, &store] {
      perform(chore::reset);
      return one.time(store, count);
    };
    trials.push_back({one.name, static_cast<double>(count), run, agrees});
  }
  return trials;
}

enum class needs { an_instruction, a_loop };

template <class T, class Call>
void add_family_row(const std::shared_ptr<arrays>& store, const std::string& type, operands kind,
                    needs way, const char* suffix = "") {
  std::vector<entry> entries = {{by_default::name, time_kernel<Call, by_default, T>},
                                {directly::name, time_kernel<Call, directly, T>}};
#if defined(KOKKOS_IS_PEER)
  // On a GPU, Kokkos takes a lock for a narrow cell, and minutes for a row.
  if constexpr (!on_gpu || sizeof(T) >= 4)
    entries.push_back({by_kokkos::name, time_kernel<Call, by_kokkos, T>});
#endif
  const std::string row = type + " " + std::string(Call::name).substr(sizeof("atomic")) + suffix;
  const auto add = [&](const pattern& where) {
    const int count = on_gpu && way == needs::a_loop ? where.cas_add_count : full_count;
    add_cell(row + "/" + where.name,
             [=] { return make_trials<T>(*store, where, kind, count, entries); });
  };
  if constexpr (std::is_same_v<Call, ticket_call>) {
    add({"one-slot", 1, 0, 0});
  } else {
    for (const pattern& where : patterns) add(where);
    for (const pattern& where : more_patterns) add(where);
  }
}

template <class T>
void add_common_rows(const std::shared_ptr<arrays>& store, const std::string& type) {
  constexpr needs way = sizeof(T) >= 4 ? needs::an_instruction : needs::a_loop;
  add_family_row<T, atomic_add_call>(store, type, operands::noise, way);
  add_family_row<T, atomic_fetch_add_call>(store, type, operands::ones, way);
  add_family_row<T, atomic_max_call>(store, type, operands::noise, way, ", noise");
  add_family_row<T, atomic_max_call>(store, type, operands::rising, way, ", rising");
  add_family_row<T, atomic_or_call>(store, type, operands::one_bit, way);
}

}  // namespace

void add_family_rows(const std::shared_ptr<arrays>& store) {
  constexpr needs native = needs::an_instruction, loop = needs::a_loop;
  add_common_rows<int>(store, "int");
  add_family_row<int, ticket_call>(store, "int", operands::ones, native, ", counter");
  add_family_row<int, atomic_fetch_max_call>(store, "int", operands::noise, native, ", noise");
  add_family_row<int, atomic_fetch_max_call>(store, "int", operands::rising, native, ", rising");
  add_family_row<int, atomic_fetch_or_call>(store, "int", operands::one_bit, native);
  add_family_row<int, atomic_and_call>(store, "int", operands::all_but_one_bit, native);
  add_family_row<int, atomic_xor_call>(store, "int", operands::noise, native);
  add_family_row<int, atomic_exchange_call>(store, "int", operands::slot, native);
  add_family_row<int, atomic_compare_exchange_call>(store, "int", operands::slot, native);
  add_family_row<unsigned, atomic_mul_call>(store, "unsigned", operands::odd, loop);
  add_family_row<int, atomic_div_call>(store, "int", operands::minus_ones, loop);
  add_family_row<int, atomic_mod_call>(store, "int", operands::ones, loop);
  add_family_row<int, atomic_nand_call>(store, "int", operands::minus_ones, loop);
  add_family_row<unsigned, atomic_lshift_call>(store, "unsigned", operands::seldom_one, loop);
  add_family_row<int, atomic_rshift_call>(store, "int", operands::seldom_one, loop);
  // On a GPU, Kokkos adds the other 64-bit types in a CAS loop, which would flatter us.
  add_common_rows<std::uint64_t>(store, "uint64");
  add_common_rows<std::uint8_t>(store, "uint8");
  add_family_row<double, atomic_mul_call>(store, "double", operands::minus_ones, loop);
  add_family_row<double, atomic_div_call>(store, "double", operands::minus_ones, loop);
}

}  // namespace bench
