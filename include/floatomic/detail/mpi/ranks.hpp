// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/bins.hpp>
#include <floatomic/detail/mpi/handles.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace floatomic::detail {

// The steps of a reproducible scatter that all ranks of a communicator take together.
class mpi_ranks {
 public:
  explicit mpi_ranks(MPI_Comm communicator) : communicator_(communicator) { require_running_mpi(); }

  // Throws on every rank unless all of them sum into arrays of one shape and type, under one bound.
  // The array has `dimensions` extents, at most 8, and each of its values holds `members` reals.
  friend void require_agreement(const mpi_ranks& ranks, const std::int64_t* extents, int dimensions,
                                std::size_t value_size, int members, word64 bound) {
    std::vector<fact> facts = {{"the rank of its View", static_cast<word64>(dimensions)},
                               {"its value type", value_size},
                               {"its value type", static_cast<word64>(members)},
                               {"its bound", bound}};
    // Every rank must send equally many facts, whatever its View's rank.
    for (int d = 0; d < most_dimensions; ++d) {
      facts.push_back(
          {"the extents of its View", d < dimensions ? static_cast<word64>(extents[d]) : 0});
    }
    ranks.require_equal(facts);
  }

  friend void share_totals(const mpi_ranks& ranks, binned_sum* totals, std::int64_t count) {
    ranks.reduce(totals, count, mpi_datatype<binned_sum>(),
                 mpi_operation<binned_sum, join_totals>());
  }

  friend void share_errors(const mpi_ranks& ranks, word64* errors) {
    ranks.reduce(errors, 1, MPI_UINT64_T, MPI_BOR);
  }

 private:
  static constexpr std::int64_t piece_size = 1 << 16;
  static constexpr int most_dimensions = 8;

  struct fact {
    const char* name;
    word64 value;
  };

  struct join_totals {
    binned_sum operator()(binned_sum a, const binned_sum& b) const {
      a.add(b);
      return a;
    }
  };

  // The maximum of a complement is the complement of the minimum, so one reduction finds both.
  void require_equal(const std::vector<fact>& facts) const {
    std::vector<word64> highest;
    for (const fact& one : facts) highest.insert(highest.end(), {one.value, ~one.value});
    reduce(highest.data(), static_cast<std::int64_t>(highest.size()), MPI_UINT64_T, MPI_MAX);
    for (std::size_t i = 0; i < facts.size(); ++i) {
      if (highest[2 * i] != ~highest[2 * i + 1]) {
        throw std::invalid_argument(
            std::string("floatomic: the ranks of a reproducible sum differ in ") + facts[i].name);
      }
    }
  }

  // Checked on use, as a rank that a split left out may hold MPI_COMM_NULL and never use it.
  void require_one_group() const {
    require_running_mpi();
    if (communicator_ == MPI_COMM_NULL) {
      throw std::invalid_argument(
          "floatomic: mpi::ranks holds MPI_COMM_NULL; only a communicator's members can sum on it");
    }
    int is_intercommunicator = 0;
    check_mpi(MPI_Comm_test_inter(communicator_, &is_intercommunicator));
    if (is_intercommunicator != 0) {
      throw std::invalid_argument(
          "floatomic: mpi::ranks holds an intercommunicator; join its groups with "
          "MPI_Intercomm_merge");
    }
  }

  // In pieces, as MPI counts with an int.
  template <class T>
  void reduce(T* data, std::int64_t count, MPI_Datatype type, MPI_Op operation) const {
    require_one_group();
    for (std::int64_t first = 0; first < count; first += piece_size) {
      const auto size = static_cast<int>(std::min(piece_size, count - first));
      check_mpi(MPI_Allreduce(MPI_IN_PLACE, data + first, size, type, operation, communicator_));
    }
  }

  MPI_Comm communicator_;
};

}  // namespace floatomic::detail
