// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/atomic.hpp>
#include <floatomic/detail/mpi/handles.hpp>
#include <floatomic/detail/mpi/ranks.hpp>
#include <floatomic/exact_sum.hpp>

// Datatypes and operations that keep floatomic's answers in MPI's reductions. Call them between
// MPI_Init and MPI_Finalize, which frees them.
namespace floatomic::mpi {

/// The datatype to use with the operations below. All ranks must lay T out alike.
template <class T>
MPI_Datatype datatype() {
  return detail::mpi_datatype<T>();
}

/// floatomic::minimum, element by element.
template <class T, class Policy = policy<>>
MPI_Op min_op(Policy = {}) {
  return detail::mpi_operation<T, detail::mpi_combine<detail::min_op, Policy>>();
}

/// floatomic::maximum, element by element.
template <class T, class Policy = policy<>>
MPI_Op max_op(Policy = {}) {
  return detail::mpi_operation<T, detail::mpi_combine<detail::max_op, Policy>>();
}

/// min_op and max_op of a floatomic::indexed or Kokkos::ValLocScalar.
template <class T, class Policy = policy<>>
MPI_Op argmin_op(Policy = {}) {
  return min_op<typename detail::require_indexed<T>::type, Policy>();
}

template <class T, class Policy = policy<>>
MPI_Op argmax_op(Policy = {}) {
  return max_op<typename detail::require_indexed<T>::type, Policy>();
}

/// The sum of floatomic::exact_sum<T>s, with datatype<exact_sum<T>>().
template <class T>
MPI_Op exact_sum_op() {
  return detail::mpi_operation<exact_sum<T>, detail::mpi_combine<detail::add_op, policy<>>>();
}

/// The last argument of a reproducible `contribute` or `accumulate`, to sum over a communicator.
using ranks = detail::mpi_ranks;

}  // namespace floatomic::mpi
