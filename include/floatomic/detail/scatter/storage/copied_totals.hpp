// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/accumulators/reproducible.hpp>
#include <floatomic/detail/scatter/storage/private_cells.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace floatomic::detail {

// Reproducible totals that have left their cells, to be added to or sent round the ranks. They are
// row-major, whatever the layout of each rank's View.
template <class Accumulator, int Rank, class Space>
class copied_totals : public stored_totals<Accumulator, Rank> {
  using total = typename Accumulator::total;

 public:
  copied_totals(const Space& space, const private_cells<Accumulator, Rank>& source)
      : view_(Kokkos::view_alloc(space, std::string("floatomic::reproducible::totals")),
              static_cast<std::size_t>(source.shape().size())) {
    this->cells = {view_.data(), source.shape().packed(packing::row_major)};
    this->skips_identities = false;
    this->visited = packing::row_major;
    // Whatever is added to them may be huge.
    this->known_status = source.status(space) | has_huge_terms;
    detail::copy_totals(space, source, this->cells);
  }

  template <class Ranks>
  void sum_over([[maybe_unused]] const Space& space, [[maybe_unused]] const Ranks& ranks) const {
    if constexpr (!std::is_same_v<Ranks, single_process>) {
      const auto mirror = Kokkos::create_mirror_view(view_);
      Kokkos::deep_copy(space, mirror, view_);
      space.fence();
      share_totals(ranks, reinterpret_cast<binned_sum*>(mirror.data()),
                   this->shape().size() * Accumulator::reals);
      Kokkos::deep_copy(space, view_, mirror);
    }
  }

 private:
  Kokkos::View<total*, typename Space::memory_space> view_;
};

}  // namespace floatomic::detail
