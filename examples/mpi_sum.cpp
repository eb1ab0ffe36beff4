// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// A sum and an argmax over MPI ranks, with the same bits however many ranks share the work.

#include <floatomic/mpi.hpp>

#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  using Sum = floatomic::exact_sum<double>;
  using Peak = floatomic::indexed<double, int>;
  const double data[] = {1e100, 0.25, -1e100, 1e100, 0.5, -1e100};
  Sum sum;
  Peak peak = floatomic::max_identity<Peak>();
  for (int i = rank; i < 6; i += ranks) {
    sum += data[i];
    peak = floatomic::maximum(peak, {data[i], i});
  }
  namespace mpi = floatomic::mpi;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, mpi::datatype<Sum>(), mpi::exact_sum_op<double>(),
                MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &peak, 1, mpi::datatype<Peak>(), mpi::argmax_op<Peak>(),
                MPI_COMM_WORLD);

  if (rank == 0) std::printf("sum %g, first peak at %d\n", sum.value(), peak.index);
  MPI_Finalize();
}
