// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/reproducible_cell.hpp>
#include <floatomic/mpi/handles.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace floatomic::detail {

// The steps of a reproducible scatter that all ranks of a communicator take together.
class mpi_ranks {
 public:
  explicit mpi_ranks(MPI_Comm communicator) : communicator_(communicator) { require_running_mpi(); }

  friend void require_agreement(const mpi_ranks& ranks, std::int64_t count, word64 bound) {
    const auto size = static_cast<word64>(count);
    word64 highest[] = {size, ~size, bound, ~bound};
    ranks.reduce(highest, 4, MPI_UINT64_T, MPI_MAX);
    if (highest[0] != ~highest[1] || highest[2] != ~highest[3]) {
      throw std::invalid_argument(
          "floatomic: the ranks of a reproducible sum differ in its size or its bound");
    }
  }

  friend void share_scales(const mpi_ranks& ranks, word64* heads, std::int64_t count) {
    ranks.reduce(heads, count, MPI_UINT64_T, MPI_MAX);
  }

  // `words` has an array for each word of a cell, and then the status.
  template <class Real>
  friend void share_sums(const mpi_ranks& ranks, Real /*type*/, word64* words, std::int64_t count) {
    using cell = reproducible_cell<Real>;
    using stored = typename cell::stored;
    std::vector<stored> piece;
    for (std::int64_t first = 0; first < count; first += piece_size) {
      piece.resize(static_cast<std::size_t>(std::min(piece_size, count - first)));
      const auto for_each_word = [&](auto move) {
        for (int which = 0; which < cell::words; ++which) {
          word64* word = words + which * count + first;
          for (stored& one : piece) move(one.at[which], *word++);
        }
      };
      for_each_word([](word64& packed, word64 word) { packed = word; });
      ranks.reduce(piece.data(), static_cast<std::int64_t>(piece.size()), mpi_datatype<stored>(),
                   mpi_operation<stored, join_cells<Real>>());
      for_each_word([](word64 packed, word64& word) { word = packed; });
    }
    auto* const status = reinterpret_cast<reproducible_status*>(words + cell::words * count);
    ranks.reduce(&status->truncated, 1, MPI_UINT64_T, MPI_SUM);
  }

  friend void share_errors(const mpi_ranks& ranks, word64* errors) {
    ranks.reduce(errors, 1, MPI_UINT64_T, MPI_BOR);
  }

 private:
  static constexpr std::int64_t piece_size = 1 << 16;

  template <class Real>
  struct join_cells {
    template <class Stored>
    Stored operator()(const Stored& a, const Stored& b) const {
      return reproducible_cell<Real>::joined(a, b);
    }
  };

  // In pieces, as MPI counts with an int.
  template <class T>
  void reduce(T* data, std::int64_t count, MPI_Datatype type, MPI_Op operation) const {
    for (std::int64_t first = 0; first < count; first += piece_size) {
      const auto size = static_cast<int>(std::min(piece_size, count - first));
      check_mpi(MPI_Allreduce(MPI_IN_PLACE, data + first, size, type, operation, communicator_));
    }
  }

  MPI_Comm communicator_;
};

}  // namespace floatomic::detail
