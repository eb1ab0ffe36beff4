// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/light_mutex.hpp>
#include <floatomic/detail/base/type_name.hpp>

#include <string>
#include <type_traits>

namespace floatomic::detail {

// As in Kokkos, a kernel with no label goes by its functor and its tag.
template <class Functor, class Tag>
const std::string& name_of_kernel() {
  static const auto* const name =
      new std::string(std::string(qualified_name<Functor>()) +
                      (std::is_void_v<Tag> ? "" : "/" + std::string(qualified_name<Tag>())));
  return *name;
}

// A value for each of a few kernels, in the order in which they came. A standard container would
// add a fiftieth to the parse of each file. It frees nothing, as Kokkos may be finalised at exit.
template <class Value>
struct by_label {
  struct entry {
    std::string label;
    Value value;
    entry* next;
  };

  light_mutex mutex;  // Callers hold it.
  entry* first = nullptr;

  // Where the label's entry is, or would be.
  entry*& link_to(const std::string& label) {
    entry** link = &first;
    while (*link != nullptr && (*link)->label != label) link = &(*link)->next;
    return *link;
  }

  Value& operator[](const std::string& label) {
    entry*& found = link_to(label);
    if (found == nullptr) found = new entry{label, {}, nullptr};
    return found->value;
  }
};

}  // namespace floatomic::detail
