// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/light_mutex.hpp>

#include <cxxabi.h>

#include <cstdlib>
#include <string>
#include <type_traits>
#include <typeinfo>

namespace floatomic::detail {

// Unlike qualified_name, it tells the lambdas of one function apart.
inline std::string readable_name(const std::type_info& type) {
  char* const spelt = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr);
  std::string name = spelt != nullptr ? spelt : type.name();
  std::free(spelt);
  return name;
}

// As in Kokkos, a kernel with no label goes by its functor and its tag.
template <class Functor, class Tag>
const std::string& name_of_kernel() {
  static const auto* const name =
      new std::string(readable_name(typeid(Functor)) +
                      (std::is_void_v<Tag> ? "" : "/" + readable_name(typeid(Tag))));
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
