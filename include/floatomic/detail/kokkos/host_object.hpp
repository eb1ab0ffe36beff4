// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/core.hpp>

#include <string>

// Lets a View own an object of the host, and count its references as it does for any memory. Unlike
// a shared_ptr, that may be copied into a kernel.
namespace floatomic::detail {

// The base of such objects, so that a file compiles one type of View for them all.
struct any_host_object {
  virtual ~any_host_object() = default;
};

struct object_owner {
  any_host_object* object = nullptr;

  object_owner() = default;
  object_owner(const object_owner&) = delete;
  void operator=(const object_owner&) = delete;
  KOKKOS_FUNCTION ~object_owner() {
#if defined(FLOATOMIC_PASS_HOST)
    delete object;
#endif
  }
};

template <class OwnerView>
__attribute__((noinline)) OwnerView new_owner() {
  const std::string label = "floatomic::scatter::state";
#if KOKKOS_VERSION >= 40500
  return OwnerView(Kokkos::view_alloc(label, Kokkos::SequentialHostInit));  // Spares two kernels.
#else
  return OwnerView(label);
#endif
}

template <class T>
class host_object {
 public:
  template <class... Arguments>
  void make(const Arguments&... arguments) {
    view_ = detail::new_owner<decltype(view_)>();
    view_().object = new T(arguments...);
  }

  KOKKOS_FUNCTION bool exists() const { return view_.is_allocated(); }
  T& operator*() const { return *static_cast<T*>(view_().object); }
  T* operator->() const { return &**this; }

 private:
  Kokkos::View<object_owner, Kokkos::HostSpace> view_;
};

}  // namespace floatomic::detail
