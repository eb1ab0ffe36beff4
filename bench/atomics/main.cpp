// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Single atomics on six address patterns, beside their peers and the hardware's limit.

#include "atomics/row.hpp"

#include <stdexcept>

namespace bench {

void add_row(const std::shared_ptr<arrays>& store, const std::string& type, op what, bool returns,
             std::size_t value_size, const std::vector<entrant>& entrants) {
  struct named_values {
    const char* suffix;
    values kind;
  };
  // A half cannot count far, so its sums wander around zero.
  const bool is_half = value_size == 2;
  std::vector<named_values> kinds = {{"", is_half ? values::signs : values::ones}};
  if (what != op::add) {
    kinds = {{", noise", values::noise}, {", ties", values::ties}};
    if (!is_half) kinds.push_back({", rising", values::rising});
  }
  const char* const names[] = {"add", "min", "max"};
  const std::string row = type + (returns ? " fetch_" : " ") + names[static_cast<int>(what)];
  for (const named_values& kind : kinds) {
    for (const pattern& where : patterns) {
      const std::string cell = row + kind.suffix + "/" + where.name;
      // Kokkos 4 locks a value of 16 bytes, which takes a GPU minutes if the cells are few.
      const bool omits_kokkos = on_gpu && value_size == 16 && what != op::add && where.slots <= 32;
      add_cell(cell, [=] {
        std::vector<trial> trials;
        trials.reserve(entrants.size());
        for (const entrant enter : entrants) {
          trial next = enter(*store, cell, kind.kind, where);
          if (omits_kokkos && next.name == "Kokkos") continue;
          // A rate depends on the size of the run, so only those of the first one's size compare.
          if (trials.empty() || next.updates == trials[0].updates)
            trials.push_back(std::move(next));
        }
        return trials;
      });
    }
  }
}

}  // namespace bench

int main(int argc, char** argv) {
  return bench::run_suite(argc, argv, [](int count, char** arguments) {
    if (count > 1) throw std::runtime_error(std::string("unknown argument ") + arguments[1]);
    const auto store = std::make_shared<bench::arrays>();
    bench::add_float_rows(store);
    bench::add_double_rows(store);
    bench::add_struct_rows(store);
    bench::add_indexed_and_half_rows(store);
    bench::add_half_view_row(store);
    bench::add_family_rows(store);
  });
}
