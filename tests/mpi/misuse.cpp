// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Misuses that end the job or happen as it ends, one for each argument. CTest reads the messages.

#include <floatomic/mpi.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>

namespace {

namespace mpi = floatomic::mpi;

// Eight bytes that do not lie as a double does in an array, or else four bytes.
MPI_Datatype unlike_double(const std::string& difference) {
  MPI_Datatype type = MPI_FLOAT;
  if (difference == "extent") {
    MPI_Type_create_resized(MPI_DOUBLE, 0, 16, &type);
  } else if (difference == "offset") {
    const int second = 1;
    MPI_Type_create_indexed_block(1, 1, &second, MPI_DOUBLE, &type);
  } else if (difference == "gap") {
    MPI_Type_vector(2, 1, 3, MPI_FLOAT, &type);
    MPI_Type_create_resized(type, 0, 8, &type);
  }
  MPI_Type_commit(&type);
  return type;
}

template <class T>
void print_max(const char* when) {
  T earlier = 2, later = 1;
  MPI_Reduce_local(&earlier, &later, 1, mpi::datatype<T>(), mpi::max_op<T>());
  std::printf("%s: max %g\n", when, static_cast<double>(later));
}

template <class Handle>
void print_refusal(Handle (*ask)()) {
  try {
    ask();
  } catch (const std::logic_error& error) {
    std::puts(error.what());
  }
}

int before_handles_are_freed(MPI_Comm, int, void*, void*) {
  print_max<double>("in time");
  return MPI_SUCCESS;
}

int after_handles_are_freed(MPI_Comm, int, void*, void*) {
  print_refusal(+[] { return mpi::datatype<double>(); });
  print_refusal(+[] { return mpi::max_op<double>(); });
  print_max<float>("first use");
  return MPI_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const std::string misuse = argv[1];
  if (misuse == "finalize") {
    // MPI_Finalize runs the latest callback first.
    floatomic::detail::at_mpi_finalize(after_handles_are_freed, nullptr);
    print_max<double>("running");
    floatomic::detail::at_mpi_finalize(before_handles_are_freed, nullptr);
  } else {
    double earlier[4] = {}, later[4] = {};
    MPI_Reduce_local(earlier, later, 1, unlike_double(misuse), mpi::max_op<double>());
  }
  MPI_Finalize();
}
