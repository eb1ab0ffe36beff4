// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <string_view>

// Recognises another library's type by the name that the compiler spells for it.
//
// We cannot include that library's header, which most users do not have. A test for its include
// guard would make the type's meaning depend on the order of includes, and a declaration of our own
// would clash with the typedefs of ports. The name is the same in every file, and typedefs do not
// change it. It costs one small constexpr function for each type asked about.
namespace floatomic::detail {

template <class T>
constexpr auto signature_with() {
  return std::string_view(__PRETTY_FUNCTION__, sizeof(__PRETTY_FUNCTION__) - 1);
}

// Compilers word the signature differently, so a known type shows where in it the name stands.
inline constexpr std::size_t name_start = signature_with<double>().find("double");
inline constexpr std::size_t signature_rest =
    signature_with<double>().size() - (sizeof("double") - 1);

template <class T>
constexpr std::string_view qualified_name() {
  return signature_with<T>().substr(name_start, signature_with<T>().size() - signature_rest);
}

template <class T>
constexpr bool name_starts_with(std::string_view start) {
  return qualified_name<T>().substr(0, start.size()) == start;
}

template <class T>
constexpr bool name_ends_with(std::string_view end) {
  const std::string_view name = qualified_name<T>();
  return name.size() >= end.size() && name.substr(name.size() - end.size()) == end;
}

template <class T>
constexpr bool is_named(std::string_view name) {
  return qualified_name<T>() == name;
}

}  // namespace floatomic::detail
