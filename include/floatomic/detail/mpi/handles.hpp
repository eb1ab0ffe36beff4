// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <mpi.h>
#include <floatomic/atomic.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>

// MPI handles that are made on first use and freed by MPI_Finalize.
namespace floatomic::detail {

inline void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw std::runtime_error(std::string("floatomic: ") + text);
}

inline void require_running_mpi() {
  int has_started = 0, has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  if (has_started == 0 || has_ended != 0) {
    throw std::logic_error("floatomic: call floatomic::mpi between MPI_Init and MPI_Finalize");
  }
}

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
inline void at_mpi_finalize(MPI_Comm_delete_attr_function* release, void* handle) {
  int key = 0;
  check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &key, nullptr));
  check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, handle));
  check_mpi(MPI_Comm_free_keyval(&key));
}

// MPI_Finalized is still false while other attributes' callbacks run, but our handle may be gone.
template <class Handle>
Handle unless_freed(Handle handle, Handle null) {
  if (handle == null) {
    throw std::logic_error(
        "floatomic: MPI_Finalize has already freed this handle; ask for it once before you set "
        "your attribute on MPI_COMM_SELF, so that your callback runs first");
  }
  return handle;
}

template <class T>
MPI_Datatype mpi_datatype() {
  static_assert(copies_as_bytes<T>,
                "floatomic: MPI sends bytes, so the type must be trivially copyable");
  require_running_mpi();
  static MPI_Datatype type = [] {
    MPI_Datatype made;
    check_mpi(MPI_Type_contiguous(static_cast<int>(sizeof(T)), MPI_BYTE, &made));
    check_mpi(MPI_Type_commit(&made));
    at_mpi_finalize(
        [](MPI_Comm, int, void* x, void*) { return MPI_Type_free(static_cast<MPI_Datatype*>(x)); },
        static_cast<void*>(&type));
    return made;
  }();
  return unless_freed<MPI_Datatype>(type, MPI_DATATYPE_NULL);
}

template <class Op, class Policy>
struct mpi_combine {
  template <class T>
  T operator()(const T& a, const T& b) const {
    return detail::checked_combine<Op, Policy>(a, b);
  }
};

// An operation steps through a plain array, so the datatype must fill each element and leave no
// gap. MPI gives an operation no way to report an error, so this ends the job.
inline void require_datatype_of_size(MPI_Datatype type, MPI_Count bytes) {
  MPI_Count size = 0, lower_bound = 0, extent = 0, first_byte = 0, span = 0;
  MPI_Type_size_x(type, &size);
  MPI_Type_get_extent_x(type, &lower_bound, &extent);
  MPI_Type_get_true_extent_x(type, &first_byte, &span);
  if (size == bytes && extent == bytes && first_byte == 0 && span == bytes) return;
  const std::string message =
      "floatomic: an MPI operation on a type of " + std::to_string(bytes) +
      " bytes got a datatype of size " + std::to_string(size) + " and extent " +
      std::to_string(extent) + ", with data from byte " + std::to_string(first_byte) + " to " +
      std::to_string(first_byte + span) + "; pass floatomic::mpi::datatype<T>() with it\n";
  std::fputs(message.c_str(), stderr);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// MPI's own buffers need not have T's alignment.
template <class T, class Combine>
void combine_mpi_buffers(void* earlier, void* later, int* count, MPI_Datatype* type) {
  require_datatype_of_size(*type, sizeof(T));
  using bytes = pack<unsigned char, sizeof(T)>;
  for (int i = 0; i < *count; ++i) {
    bytes& result = static_cast<bytes*>(later)[i];
    const T first = detail::from_bytes<T>(static_cast<const bytes*>(earlier)[i]);
    detail::copy_bytes(result, Combine{}(first, detail::from_bytes<T>(result)));
  }
}

// Declared not to commute: then rank order settles what an operator or a NaN's bits leave open.
template <class T, class Combine>
MPI_Op mpi_operation() {
  require_running_mpi();
  static MPI_Op operation = [] {
    MPI_Op made;
    check_mpi(MPI_Op_create(&combine_mpi_buffers<T, Combine>, 0, &made));
    at_mpi_finalize(
        [](MPI_Comm, int, void* x, void*) { return MPI_Op_free(static_cast<MPI_Op*>(x)); },
        static_cast<void*>(&operation));
    return made;
  }();
  return unless_freed<MPI_Op>(operation, MPI_OP_NULL);
}

}  // namespace floatomic::detail
