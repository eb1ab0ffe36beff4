// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/destination.hpp>
#include <floatomic/detail/scatter/storage/private_cells.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

// How our launch finds the scatters inside a functor, and tells them where their updates go.
//
// It copies the functor while a thread-local is set, and the copy constructor of each scatter's
// destination answers. That reaches the members of a functor and the captures of a lambda. Only the
// copy is changed, and the kernel runs that. A scatter that is not found, behind a pointer say,
// works as it does in Kokkos' launch.
namespace floatomic::detail {

// On the host only sums of halves have anything to gain, so until one exists nothing is searched.
FLOATOMIC_ONE_FOR_ALL_LIBRARIES std::atomic<bool> has_sums_of_halves{false};

template <class Space>
class scatter_search;

template <class Accumulator, int Rank, class Space>
struct findable : destination<Accumulator, Rank> {
  using base = destination<Accumulator, Rank>;

  scatter_options options;
  bool wants_floats = false;  // For halves that are updated in place.

  findable() = default;
  explicit findable(const base& to) : base(to) {}
  findable& operator=(const findable&) = default;
  ~findable() = default;

  template <class OtherSpace>
  KOKKOS_FUNCTION findable(const findable<Accumulator, Rank, OtherSpace>& other)
      : base(other), options(other.options), wants_floats(other.wants_floats) {}

  KOKKOS_FORCEINLINE_FUNCTION findable(const findable& other)
      : base(other), options(other.options), wants_floats(other.wants_floats) {
#if defined(FLOATOMIC_PASS_HOST)
    if constexpr (!runs_on_host<Space> || is_half<typename Accumulator::value_type>) {
      if (auto* const search = scatter_search<Space>::running) search->meet(*this);
    }
#endif
  }

  // nvcc builds only the kernels that its pass for the GPU sees, and that pass skips `meet` above.
  void ask_for_floats() {
    static_cast<void>(&scatter_search<Space>::template meet<Accumulator, Rank>);
    wants_floats = true;
    has_sums_of_halves = true;
  }
};

template <class Space>
class scatter_search {
 public:
  static inline thread_local scatter_search* running = nullptr;

  explicit scatter_search(const Space& space) : space_(space) {}

  // The arrays that were found, and could have a tile.
  const tile_request* requests() const { return requests_; }
  int request_count() const { return request_count_; }

  // A copy whose scatters use the tiles of the plan.
  template <class Functor>
  Functor copy(const Functor& functor, const block_plan& plan) {
    struct stop {
      scatter_search* earlier;
      ~stop() { running = earlier; }
    };
    plan_ = &plan;
    const stop at_end{std::exchange(running, this)};
    return functor;
  }

  template <class Accumulator, int Rank>
  void meet(findable<Accumulator, Rank, Space>& to) {
    to.holds_rows = true;
    if constexpr (sums_halves<typename Accumulator::operation, typename Accumulator::value_type>) {
      if (to.wants_floats && to.cells.halves.data != nullptr) give_floats(to);
    }
    if constexpr (!runs_on_host<Space> && !std::is_void_v<typename Accumulator::tile_number>)
      to.tile = find_tile(to);
  }

  // After the kernel.
  void finish() const {
    for (const auto& one : floats_) one->finish(space_);
  }

 private:
  struct any_floats {
    virtual ~any_floats() = default;
    virtual void finish(const Space& space) const = 0;
  };

  template <class Accumulator, int Rank>
  struct floats_for : any_floats {
    using array = cell_array<typename Accumulator::value_type, Rank>;

    array halves;
    private_cells<Accumulator, Rank> cells;

    // The accessor knows which index of the View has a stride of 1, so that must stay true.
    floats_for(const Space& space, const array& view)
        : halves(view),
          cells(space, "floatomic::scatter::floats", view.shape,
                view.shape.strides[view.shape.length - 1] == 1 ? packing::row_major
                                                               : packing::column_major,
                0) {}

    void finish(const Space& space) const override { detail::finish(space, cells, halves); }
  };

  // Two copies of a ScatterView share their floats, so that their sums too are rounded once.
  template <class Accumulator, int Rank>
  void give_floats(findable<Accumulator, Rank, Space>& to) {
    using floats = floats_for<Accumulator, Rank>;
    const typename floats::array halves{to.cells.halves.data, to.shape};
    for (std::size_t i = 0;; ++i) {
      if (i == floats_.size()) floats_.push_back(std::make_unique<floats>(space_, halves));
      const auto* const one = dynamic_cast<const floats*>(floats_[i].get());
      if (one != nullptr && one->halves.data == halves.data &&
          one->halves.shape.is_indexed_like(halves.shape))
        return void(static_cast<destination<Accumulator, Rank>&>(to) = one->cells.to());
    }
  }

  // Gives its distance in the plan, or else 0, and then remembers that it could have one.
  template <class Accumulator, int Rank>
  std::uint32_t find_tile(const findable<Accumulator, Rank, Space>& to) {
    constexpr int members = tile_numbers<typename Accumulator::total>::count;
    constexpr bool has_rows = Rank > 1 && is_float_or_double<typename Accumulator::value_type>;
    tile_request request{{}, to.shape.span() * members, members, to.options};
    if (to.cells.data == nullptr || request.span == 0 || request.span >= tile_layout::no_key)
      return 0;
    tile_layout& layout = request.layout;
    layout.array = to.cells.data;
    layout.kind = kind_of_number<typename Accumulator::tile_number>;
    layout.is_coarse = to.cells.is_coarse;
    if constexpr (has_rows) {
      request.columns = to.shape.extents[Rank - 1];
      layout.stride = static_cast<std::uint32_t>(to.shape.strides[Rank - 1]);
    }
    layout.width = static_cast<std::uint8_t>(std::min<std::int64_t>(request.columns, widest_row));
    return find_tile(request);
  }

  // Copies of a ScatterView share a tile. Other arrays that start at the same address get none, as
  // the plan tells its tiles apart by that.
  std::uint32_t find_tile(const tile_request& request) {
    const tile_layout& wanted = request.layout;
    for (int i = 0; i < request_count_; ++i) {
      const tile_layout& known = requests_[i].layout;
      if (known.array != wanted.array) continue;
      const bool is_same = requests_[i].span == request.span && known.kind == wanted.kind &&
                           known.stride == wanted.stride && known.width == wanted.width;
      const tile_layout* const planned = plan_->tile_for(wanted.array);
      return is_same && planned != nullptr ? planned->distance : 0;
    }
    if (request_count_ < most_tiles) requests_[request_count_++] = request;
    return 0;
  }

  Space space_;
  const block_plan* plan_ = nullptr;
  tile_request requests_[most_tiles];
  int request_count_ = 0;
  std::vector<std::unique_ptr<any_floats>> floats_;
};

}  // namespace floatomic::detail
